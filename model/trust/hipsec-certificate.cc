// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-certificate.h"

#include "hipsec-key-info.h"

#include "ns3/hipsec-der.h"

#include <algorithm>
#include <array>
#include <ctime>

namespace ns3::hipsec
{
namespace
{

constexpr auto SUBJECT_KEY_ID = "2.5.29.14";
constexpr auto KEY_USAGE = "2.5.29.15";
constexpr auto SUBJECT_ALT_NAME = "2.5.29.17";
constexpr auto BASIC_CONSTRAINTS = "2.5.29.19";
constexpr auto AUTHORITY_KEY_ID = "2.5.29.35";

struct SignatureOid
{
    const char* family;
    const char* hash;
    const char* oid;
};

constexpr std::array<SignatureOid, 10> SIGNATURE_OIDS{{
    {"rsa", "sha1", "1.2.840.113549.1.1.5"},
    {"rsa", "sha256", "1.2.840.113549.1.1.11"},
    {"rsa", "sha384", "1.2.840.113549.1.1.12"},
    {"rsa", "sha512", "1.2.840.113549.1.1.13"},
    {"dsa", "sha1", "1.2.840.10040.4.3"},
    {"dsa", "sha256", "2.16.840.1.101.3.4.3.2"},
    {"ecdsa", "sha1", "1.2.840.10045.4.1"},
    {"ecdsa", "sha256", "1.2.840.10045.4.3.2"},
    {"ecdsa", "sha384", "1.2.840.10045.4.3.3"},
    {"ecdsa", "sha512", "1.2.840.10045.4.3.4"},
}};

Bytes
SignatureAlgorithm(const Algorithm& algorithm)
{
    for (const auto& [family, hash, oid] : SIGNATURE_OIDS)
    {
        if (algorithm.family == family && algorithm.hash->name == hash)
        {
            return der::Sequence(
                {der::Oid(oid),
                 algorithm.family == "rsa" ? der::Encode(der::NULL_VALUE, {}) : Bytes()});
        }
    }
    throw std::invalid_argument(algorithm.name + " cannot sign certificates");
}

void
ReadSignatureAlgorithm(ByteView contents, Certificate& certificate)
{
    const ByteView given = der::Parser(contents).Next(der::OID).whole;
    for (const auto& [family, hash, oid] : SIGNATURE_OIDS)
    {
        if (Equal(given, der::Oid(oid)))
        {
            certificate.signatureFamily = family;
            certificate.signatureHash = &Catalogue::Builtin().Get(hash);
            return;
        }
    }
    throw Malformed("unsupported certificate signature");
}

/// RFC 5280 section 4.1.2.5: two digits of the year until 2049, four after.
Bytes
EncodeTime(int64_t seconds)
{
    std::tm time{};
    const std::time_t since = seconds;
    gmtime_r(&since, &time);
    std::string text(16, '\0');
    text.resize(std::strftime(text.data(), text.size(), "%Y%m%d%H%M%SZ", &time));
    return time.tm_year < 150 ? der::Encode(der::UTC_TIME, AsBytes(text.substr(2)))
                              : der::Encode(der::GENERALIZED_TIME, AsBytes(text));
}

int64_t
ReadTime(der::Parser& in)
{
    const der::Element element = in.Next();
    std::string text(element.contents.begin(), element.contents.end());
    if (element.tag == der::UTC_TIME)
    {
        text.insert(0, text < "50" ? "20" : "19");
    }
    if (text.size() != 15 || text.find_first_not_of("0123456789") != 14 || text.back() != 'Z')
    {
        throw Malformed("bad time in certificate");
    }
    auto field = [&](size_t at, size_t digits) { return std::stoi(text.substr(at, digits)); };
    std::tm time{};
    time.tm_year = field(0, 4) - 1900;
    time.tm_mon = field(4, 2) - 1;
    time.tm_mday = field(6, 2);
    time.tm_hour = field(8, 2);
    time.tm_min = field(10, 2);
    time.tm_sec = field(12, 2);
    return timegm(&time);
}

Bytes
True()
{
    return der::Encode(der::BOOLEAN, Bytes{0xff});
}

Bytes
Extension(const char* oid, bool critical, ByteView value)
{
    return der::Sequence(
        {der::Oid(oid), critical ? True() : Bytes(), der::Encode(der::OCTET_STRING, value)});
}

Bytes
EncodeExtensions(const Certificate& certificate)
{
    const Bytes certificateAndCrlSigning{1, 0x06};
    const Bytes digitalSignature{7, 0x80};
    Writer names;
    for (const AltName& name : certificate.altNames)
    {
        names.Put(der::Encode(der::IMPLICIT + static_cast<uint8_t>(name.type), name.value));
    }
    return der::Sequence({
        Extension(BASIC_CONSTRAINTS,
                  certificate.isCa,
                  der::Sequence({certificate.isCa ? True() : Bytes()})),
        Extension(KEY_USAGE,
                  true,
                  der::Encode(der::BIT_STRING,
                              certificate.isCa ? certificateAndCrlSigning : digitalSignature)),
        Extension(SUBJECT_KEY_ID, false, der::Encode(der::OCTET_STRING, certificate.keyId)),
        Extension(AUTHORITY_KEY_ID,
                  false,
                  der::Sequence({der::Encode(der::IMPLICIT, certificate.authorityKeyId)})),
        certificate.altNames.empty()
            ? Bytes()
            : Extension(SUBJECT_ALT_NAME, false, der::Sequence({names.Take()})),
    });
}

void
ReadExtension(der::Parser in, Certificate& certificate)
{
    const ByteView oid = in.Next(der::OID).whole;
    const bool critical = in.NextIs(der::BOOLEAN) && Reader(in.Next().contents).U8() != 0;
    der::Parser value = in.Enter(der::OCTET_STRING);
    auto is = [&](const char* known) { return Equal(oid, der::Oid(known)); };
    if (is(SUBJECT_ALT_NAME))
    {
        for (der::Parser names = value.Enter(); !names.AtEnd();)
        {
            const der::Element name = names.Next();
            certificate.altNames.push_back(
                {static_cast<AltName::Type>(name.tag - der::IMPLICIT), Copy(name.contents)});
        }
    }
    else if (is(BASIC_CONSTRAINTS))
    {
        der::Parser constraints = value.Enter();
        certificate.isCa =
            constraints.NextIs(der::BOOLEAN) && Reader(constraints.Next().contents).U8() != 0;
    }
    else if (is(KEY_USAGE))
    {
        // digitalSignature or nonRepudiation, after the count of unused bits
        certificate.maySign = (Reader(value.Next(der::BIT_STRING).contents).U16() & 0xc0) != 0;
    }
    else if (is(SUBJECT_KEY_ID))
    {
        certificate.keyId = Copy(value.Next(der::OCTET_STRING).contents);
    }
    else if (is(AUTHORITY_KEY_ID))
    {
        der::Parser identifier = value.Enter();
        certificate.authorityKeyId =
            identifier.NextIs(der::IMPLICIT) ? Copy(identifier.Next().contents) : Bytes();
    }
    else if (critical)
    {
        throw Malformed("unknown critical certificate extension");
    }
}

} // namespace

Bytes
DistinguishedName(std::string_view organisation, std::string_view commonName)
{
    auto part = [](const char* oid, std::string_view text) {
        return der::Encode(
            der::SET,
            der::Sequence({der::Oid(oid), der::Encode(der::UTF8_STRING, AsBytes(text))}));
    };
    return der::Sequence({part("2.5.4.10", organisation), part("2.5.4.3", commonName)});
}

Bytes
Certificate::EncodeSignedPart(const Algorithm& issuerAlgorithm) const
{
    const Bytes version3{2};
    return der::Sequence({der::Encode(der::EXPLICIT, der::Integer(version3)),
                          der::Integer(serial),
                          SignatureAlgorithm(issuerAlgorithm),
                          issuer,
                          der::Sequence({EncodeTime(notBefore), EncodeTime(notAfter)}),
                          subject,
                          EncodeKeyInfo(key),
                          der::Encode(der::EXPLICIT + 3, EncodeExtensions(*this))});
}

Bytes
Certificate::Assemble(ByteView signedPart, const Algorithm& issuerAlgorithm, ByteView signature)
{
    return der::Sequence(
        {signedPart, SignatureAlgorithm(issuerAlgorithm), der::BitString(signature)});
}

Certificate
Certificate::Parse(ByteView encoded, const Algorithms& accepted)
{
    Certificate certificate;
    der::Parser outer = der::Parser(encoded).Enter();
    const der::Element tbs = outer.Next(der::SEQUENCE);
    const ByteView algorithm = outer.Next(der::SEQUENCE).contents;
    certificate.signedPart = Copy(tbs.whole);
    certificate.signature = Copy(outer.BitString());
    ReadSignatureAlgorithm(algorithm, certificate);

    der::Parser in(tbs.contents);
    if (in.NextIs(der::EXPLICIT))
    {
        in.Next();
    }
    certificate.serial = Copy(in.Next(der::INTEGER).contents);
    if (!Equal(in.Next(der::SEQUENCE).contents, algorithm))
    {
        throw Malformed("the certificate's two signature algorithms differ");
    }
    certificate.issuer = Copy(in.Next(der::SEQUENCE).whole);
    der::Parser validity = in.Enter();
    certificate.notBefore = ReadTime(validity);
    certificate.notAfter = ReadTime(validity);
    certificate.subject = Copy(in.Next(der::SEQUENCE).whole);
    certificate.key = ParseKeyInfo(in.Next(der::SEQUENCE).whole, accepted);
    while (!in.AtEnd() && !in.NextIs(der::EXPLICIT + 3))
    {
        in.Next();
    }
    if (!in.AtEnd())
    {
        for (der::Parser extensions = in.Enter(der::EXPLICIT + 3).Enter(); !extensions.AtEnd();)
        {
            ReadExtension(extensions.Enter(), certificate);
        }
    }
    return certificate;
}

} // namespace ns3::hipsec
