// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-certificate.h"

#include "hipsec-key-info.h"

#include "ns3/hipsec-der.h"

#include <algorithm>
#include <array>

namespace ns3::hipsec
{
namespace
{

constexpr auto SUBJECT_KEY_ID = "2.5.29.14";
constexpr auto KEY_USAGE = "2.5.29.15";
constexpr auto SUBJECT_ALT_NAME = "2.5.29.17";
constexpr auto BASIC_CONSTRAINTS = "2.5.29.19";
constexpr auto AUTHORITY_KEY_ID = "2.5.29.35";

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
        certificate.authorityKeyId.empty()
            ? Bytes()
            : Extension(AUTHORITY_KEY_ID,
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
        certificate.pathLength =
            constraints.AtEnd() ? SIZE_MAX : Reader(constraints.Integer(4)).U32();
    }
    else if (is(KEY_USAGE))
    {
        const uint16_t bits = Reader(value.Next(der::BIT_STRING).contents).U16();
        certificate.maySign = (bits & 0xc0) != 0; // digitalSignature or nonRepudiation
        certificate.mayCertify = (bits & 0x04) != 0;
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
                          SignatureId::Of(issuerAlgorithm).Encode(),
                          issuer,
                          der::Sequence({der::Time(notBefore), der::Time(notAfter)}),
                          subject,
                          EncodeKeyInfo(key),
                          der::Encode(der::EXPLICIT + 3, EncodeExtensions(*this))});
}

Bytes
Certificate::Assemble(ByteView signedPart, const Algorithm& issuerAlgorithm, ByteView signature)
{
    return der::Sequence(
        {signedPart, SignatureId::Of(issuerAlgorithm).Encode(), der::BitString(signature)});
}

Certificate
Certificate::Parse(ByteView encoded, const Algorithms& accepted)
{
    Certificate certificate;
    der::Parser outer = der::Parser(encoded).Enter();
    const der::Element tbs = outer.Next(der::SEQUENCE);
    const ByteView algorithm = outer.Next(der::SEQUENCE).whole;
    certificate.signedPart = Copy(tbs.whole);
    certificate.signature = Copy(outer.BitString());
    certificate.signatureId = SignatureId::Parse(algorithm);

    der::Parser in(tbs.contents);
    if (in.NextIs(der::EXPLICIT))
    {
        in.Next();
    }
    certificate.serial = Copy(in.Next(der::INTEGER).contents);
    if (!Equal(in.Next(der::SEQUENCE).whole, algorithm))
    {
        throw Malformed("the certificate's two signature algorithms differ");
    }
    certificate.issuer = Copy(in.Next(der::SEQUENCE).whole);
    der::Parser validity = in.Enter();
    certificate.notBefore = validity.Time();
    certificate.notAfter = validity.Time();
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
