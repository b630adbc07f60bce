// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-algorithm.h"

#include "ns3/hipsec-input-error.h"
#include "ns3/hipsec-text.h"
#include "ns3/hipsec-toml.h"

#include <algorithm>
#include <array>

namespace ns3::hipsec
{
namespace
{

AlgorithmKind
ReadKind(const TomlTable& entry)
{
    static const std::vector<std::string> names{"signature",
                                                "shared-key",
                                                "key-exchange",
                                                "hash",
                                                "mac",
                                                "cipher",
                                                "esp-suite",
                                                "key-share",
                                                "packet-path",
                                                "daemon",
                                                "rule-list"};
    const auto found = std::ranges::find(names, entry.String("kind"));
    if (found == names.end())
    {
        entry.Fail("kind", UnknownName("kind", entry.String("kind"), names));
    }
    return static_cast<AlgorithmKind>(found - names.begin());
}

Algorithm
ReadAlgorithm(const std::string& name, const TomlTable& entry)
{
    entry.Allow({"kind",
                 "family",
                 "bits",
                 "security_bits",
                 "public_key_bytes",
                 "signature_bytes",
                 "secret_bytes",
                 "digest_bytes",
                 "block_bytes",
                 "iv_bytes",
                 "cipher",
                 "key_bytes",
                 "integrity_key_bytes",
                 "certificateless",
                 "oid",
                 "prime",
                 "hash",
                 "standard",
                 "private"});
    Algorithm algorithm;
    algorithm.name = name;
    algorithm.kind = ReadKind(entry);
    algorithm.family = entry.String("family", name);
    algorithm.bits = entry.Count("bits", 0);
    algorithm.securityBits = entry.Count("security_bits", 0);
    algorithm.publicKeyBytes = entry.Count("public_key_bytes", 0);
    algorithm.signatureBytes = entry.Count("signature_bytes", 0);
    algorithm.secretBytes = entry.Count("secret_bytes", 0);
    algorithm.digestBytes = entry.Count("digest_bytes", 0);
    algorithm.blockBytes = entry.Count("block_bytes", 0);
    algorithm.ivBytes = entry.Count("iv_bytes", 0);
    algorithm.keyBytes = entry.Count("key_bytes", 0);
    algorithm.integrityKeyBytes = entry.Count("integrity_key_bytes", 0);
    algorithm.certificateless = entry.Flag("certificateless");
    algorithm.oid = entry.String("oid", "");
    algorithm.prime = FromHex(entry.String("prime", ""));
    for (const std::string status : {"standard", "private"})
    {
        if (!entry.Has(status))
        {
            continue;
        }
        const TomlTable codes = entry.Table(status);
        for (const auto& registry : codes.Keys())
        {
            algorithm.codes[registry] = {static_cast<uint16_t>(codes.Count(registry)),
                                         status == "standard"};
        }
    }
    return algorithm;
}

bool
IsOneOf(const Algorithm& algorithm, const std::vector<AlgorithmKind>& kinds)
{
    return kinds.empty() || std::ranges::count(kinds, algorithm.kind) > 0;
}

} // namespace

const std::string&
Name(Operation operation)
{
    static const std::array<std::string, 15> names{"sign",
                                                   "verify",
                                                   "keygen",
                                                   "extract",
                                                   "shared",
                                                   "puzzle-setup",
                                                   "puzzle-attempt",
                                                   "hash",
                                                   "mac",
                                                   "encrypt",
                                                   "decrypt",
                                                   "evaluate",
                                                   "packet",
                                                   "message",
                                                   "compare"};
    return names.at(static_cast<size_t>(operation));
}

bool
IsSymmetric(Operation operation)
{
    return operation == Operation::Hash || operation == Operation::Mac ||
           operation == Operation::Encrypt || operation == Operation::Decrypt;
}

bool
IsOverhead(Operation operation)
{
    return operation == Operation::Packet || operation == Operation::Message ||
           operation == Operation::Compare;
}

bool
HasSize(Operation operation)
{
    return IsSymmetric(operation) || operation == Operation::Packet;
}

CodePoint
Algorithm::Code(std::string_view registry) const
{
    const auto found = codes.find(registry);
    if (found == codes.end())
    {
        throw InputError(Text(name,
                              " cannot be used with ",
                              registry,
                              "; choose another algorithm or protocol"));
    }
    return found->second;
}

bool
Algorithm::HasCode(std::string_view registry, uint16_t value) const
{
    const auto found = codes.find(registry);
    return found != codes.end() && found->second.value == value;
}

bool
Algorithm::IsAead() const
{
    return kind == AlgorithmKind::EspSuite && hash == nullptr && keyBytes > 0;
}

std::vector<Operation>
Algorithm::Operations() const
{
    switch (kind)
    {
    case AlgorithmKind::Signature:
        if (certificateless)
        {
            return {Operation::Sign, Operation::Verify, Operation::Keygen, Operation::Extract};
        }
        return {Operation::Sign, Operation::Verify, Operation::Keygen};
    case AlgorithmKind::KeyExchange:
        return {Operation::Keygen, Operation::Shared};
    case AlgorithmKind::Hash:
        return {Operation::Hash, Operation::PuzzleSetup, Operation::PuzzleAttempt};
    case AlgorithmKind::Mac:
        return cipher == nullptr
                   ? std::vector{Operation::Mac}
                   : std::vector{Operation::Mac, Operation::PuzzleSetup, Operation::PuzzleAttempt};
    case AlgorithmKind::Cipher:
        return {Operation::Encrypt, Operation::Decrypt};
    case AlgorithmKind::KeyShare:
        return {Operation::Evaluate};
    case AlgorithmKind::EspSuite:
        return IsAead() ? std::vector{Operation::Encrypt, Operation::Decrypt}
                        : std::vector<Operation>();
    case AlgorithmKind::PacketPath:
        return {Operation::Packet};
    case AlgorithmKind::Daemon:
        return {Operation::Message};
    case AlgorithmKind::RuleList:
        return {Operation::Compare};
    default:
        return {};
    }
}

const Algorithm*
FindByCode(const Algorithms& algorithms, std::string_view registry, uint16_t value)
{
    const auto found = std::ranges::find_if(algorithms, [&](const Algorithm* a) {
        return a->HasCode(registry, value);
    });
    return found == algorithms.end() ? nullptr : *found;
}

Catalogue::Catalogue()
{
    // Hashes come first: later entries name them.
    for (const char* file :
         {"symmetric", "authentication", "key-exchange", "esp-suites", "software"})
    {
        const auto table = TomlTable::Embedded(Text("algorithms/", file, ".toml"));
        for (const auto& name : table.Keys())
        {
            const TomlTable entry = table.Table(name);
            Algorithm& algorithm = m_algorithms.emplace_back(ReadAlgorithm(name, entry));
            algorithm.index = m_byName.size();
            m_byName[name] = &algorithm;
            if (entry.Has("hash"))
            {
                algorithm.hash = &Get(entry.String("hash"), {AlgorithmKind::Hash});
            }
            if (entry.Has("cipher"))
            {
                algorithm.cipher = &Get(entry.String("cipher"), {AlgorithmKind::Cipher});
            }
            if (algorithm.kind == AlgorithmKind::Mac)
            {
                m_byName.at(entry.String("hash", name))->hmac = &algorithm;
            }
        }
    }
}

const Catalogue&
Catalogue::Builtin()
{
    static const Catalogue catalogue;
    return catalogue;
}

const Algorithm&
Catalogue::Get(std::string_view name, const std::vector<AlgorithmKind>& kinds) const
{
    const auto found = m_byName.find(Lower(name));
    if (found != m_byName.end() && IsOneOf(*found->second, kinds))
    {
        return *found->second;
    }
    std::vector<std::string> names;
    for (const Algorithm* algorithm : All(kinds))
    {
        names.push_back(algorithm->name);
    }
    throw InputError(UnknownName("algorithm", name, names));
}

Algorithms
Catalogue::All(const std::vector<AlgorithmKind>& kinds) const
{
    Algorithms all;
    for (const Algorithm& algorithm : m_algorithms)
    {
        if (IsOneOf(algorithm, kinds))
        {
            all.push_back(&algorithm);
        }
    }
    return all;
}

} // namespace ns3::hipsec
