// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_ALGORITHM_H
#define HIPSEC_ALGORITHM_H

#include "ns3/hipsec-bytes.h"

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace ns3::hipsec
{

enum class AlgorithmKind : uint8_t
{
    Signature,
    SharedKey, ///< authentication by a pre-shared key
    KeyExchange,
    Hash,
    Mac,
    Cipher,
    EspSuite,
    KeyShare,   ///< pre-distributed shares of pairwise keys
    PacketPath, ///< software that every packet passes through
    Daemon,
    RuleList, ///< an access list
};

/// What a device spends time on.
enum class Operation : uint8_t
{
    Sign,
    Verify,
    Keygen,
    Extract, ///< a partial key, at a key generation centre
    Shared,  ///< the shared-secret step of a key exchange
    PuzzleSetup,
    PuzzleAttempt,
    Hash,
    Mac,
    Encrypt,
    Decrypt,
    Evaluate,
    Packet,
    Message, ///< a daemon's overhead
    Compare, ///< a packet with one rule
};

const std::string& Name(Operation operation);
/// Whether it is a hash, a MAC or a cipher.
bool IsSymmetric(Operation operation);
/// Whether it is software's overhead, not cryptography.
bool IsOverhead(Operation operation);
/// Whether its cost grows with the number of bytes.
bool HasSize(Operation operation);

/// An algorithm's number in a protocol.
struct CodePoint
{
    uint16_t value;
    bool standard; ///< false for a private or unassigned number
};

/// One entry of the catalogue. Fields that do not apply to its kind are zero.
struct Algorithm
{
    std::string name;
    size_t index{}; ///< its place in the catalogue
    AlgorithmKind kind{};
    std::string family; ///< the mathematics, shared by all sizes: "rsa", "ecdh", "aes-cbc"
    uint32_t bits{};    ///< the size that work grows with: of the modulus or the field
    uint32_t securityBits{};
    uint32_t publicKeyBytes{}; ///< raw, without any protocol's encoding
    uint32_t signatureBytes{}; ///< raw
    uint32_t secretBytes{};    ///< the shared secret of a key exchange
    uint32_t digestBytes{};
    uint32_t blockBytes{};
    uint32_t ivBytes{};
    uint32_t keyBytes{};          ///< of a cipher, or of an ESP suite's cipher with its salt
    uint32_t integrityKeyBytes{}; ///< of an ESP suite
    bool certificateless{};       ///< a key generation centre binds the key to a name
    std::string oid;              ///< of a hash or a curve
    Bytes prime;                  ///< of a MODP group
    const Algorithm* hash{};      ///< of an HMAC, an ESP suite's MAC, or a signature's certificates
    const Algorithm* cipher{};    ///< of an ESP suite or a CMAC
    const Algorithm* hmac{};      ///< over a hash; a CMAC, which stands in for a hash, is its own
    std::map<std::string, CodePoint, std::less<>> codes;

    /// Its number in a registry such as "hipv2". Throws InputError if it has none.
    CodePoint Code(std::string_view registry) const;
    bool HasCode(std::string_view registry, uint16_t value) const;
    /// Whether it is an ESP suite that encrypts and authenticates in one.
    bool IsAead() const;
    /// Those that a profile can price for it.
    std::vector<Operation> Operations() const;
};

using Algorithms = std::vector<const Algorithm*>;

/// The first of the algorithms that has this number in the registry, or null.
const Algorithm* FindByCode(const Algorithms& algorithms,
                            std::string_view registry,
                            uint16_t value);

/// Every algorithm that the module knows, from model/data/algorithms.
class Catalogue
{
  public:
    static const Catalogue& Builtin();

    /// Throws InputError, with the nearest names, unless there is one of the kinds (or of any).
    const Algorithm& Get(std::string_view name, const std::vector<AlgorithmKind>& kinds = {}) const;
    /// In the order of the files.
    Algorithms All(const std::vector<AlgorithmKind>& kinds = {}) const;

  private:
    Catalogue();

    std::deque<Algorithm> m_algorithms;
    std::map<std::string, Algorithm*, std::less<>> m_byName;
};

} // namespace ns3::hipsec

#endif // HIPSEC_ALGORITHM_H
