// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-ocsp.h"

#include "hipsec-key-info.h"

#include "ns3/hipsec-der.h"

namespace ns3::hipsec::ocsp
{
namespace
{

constexpr auto BASIC_RESPONSE = "1.3.6.1.5.5.7.48.1.1";
constexpr auto NONCE = "1.3.6.1.5.5.7.48.1.2";

const Algorithm&
Sha1()
{
    return Catalogue::Current().Get("sha1");
}

Bytes
KeyHash(Meter& meter, const PublicKey& key)
{
    const Bytes info = EncodeKeyInfo(key);
    der::Parser in = der::Parser(info).Enter();
    in.Next();
    return der::Encode(der::OCTET_STRING, meter.Hash(Sha1(), in.BitString()));
}

Bytes
CertId(Meter& meter, ByteView serial, const Certificate& issuer)
{
    return der::Sequence({der::Sequence({der::Oid(Sha1().oid), der::Encode(der::NULL_VALUE, {})}),
                          der::Encode(der::OCTET_STRING, meter.Hash(Sha1(), issuer.subject)),
                          KeyHash(meter, issuer.key),
                          der::Encode(der::INTEGER, serial)});
}

/// The contents of the next element with this tag, past any others; empty if there is none.
ByteView
Seek(der::Parser& in, uint8_t tag)
{
    while (!in.AtEnd())
    {
        if (const der::Element element = in.Next(); element.tag == tag)
        {
            return element.contents;
        }
    }
    return {};
}

Bytes
Tagged(uint8_t number, ByteView contents)
{
    return contents.empty() ? Bytes() : der::Encode(der::EXPLICIT + number, contents);
}

} // namespace

Query
Query::About(Meter& meter, const Certificate& certificate, const Certificate& issuer)
{
    const Bytes nonce = der::Encode(der::OCTET_STRING, meter.Random(16));
    return {
        CertId(meter, certificate.serial, issuer),
        der::Sequence({der::Sequence({der::Oid(NONCE), der::Encode(der::OCTET_STRING, nonce)})})};
}

Query
Query::Parse(ByteView request)
{
    der::Parser in = der::Parser(request).Enter().Enter();
    const ByteView id = der::Parser(Seek(in, der::SEQUENCE)).Enter().Next(der::SEQUENCE).whole;
    return {Copy(id), Copy(Seek(in, der::EXPLICIT + 2))};
}

Bytes
Query::Encode() const
{
    return der::Sequence(
        {der::Sequence({der::Sequence({der::Sequence({id})}), Tagged(2, extensions)})});
}

Bytes
Query::Serial() const
{
    der::Parser in = der::Parser(id).Enter();
    return Copy(Seek(in, der::INTEGER));
}

bool
Query::IsAbout(Meter& meter, const Certificate& issuer) const
{
    return id == CertId(meter, Serial(), issuer);
}

Bytes
Query::Answer(Meter& meter, const Status& status, const KeyPair& issuer, int64_t date) const
{
    const Bytes verdict = status.kind == Status::Revoked
                              ? Tagged(status.kind, der::Time(status.since, true))
                              : der::Encode(der::IMPLICIT + status.kind, {});
    const Bytes now = der::Time(date, true);
    const Bytes data = der::Sequence({Tagged(2, KeyHash(meter, issuer.publicKey)),
                                      now,
                                      der::Sequence({der::Sequence({id, verdict, now})}),
                                      Tagged(1, extensions)});
    const Algorithm& algorithm = *issuer.publicKey.algorithm;
    const Bytes basic =
        Certificate::Assemble(data,
                              algorithm,
                              meter.Sign(issuer, SignatureId::Of(algorithm).form, data));
    return der::Sequence(
        {der::Encode(der::ENUMERATED, Bytes{0}),
         Tagged(0,
                der::Sequence({der::Oid(BASIC_RESPONSE), der::Encode(der::OCTET_STRING, basic)}))});
}

Status::Kind
Query::ReadAnswer(Meter& meter, ByteView response, const PublicKey& issuer) const
{
    der::Parser outer = der::Parser(response).Enter();
    if (!Equal(outer.Next(der::ENUMERATED).contents, Bytes{0}))
    {
        throw Malformed("the CA reports an error");
    }
    der::Parser typed = outer.Enter(der::EXPLICIT).Enter();
    if (!Equal(typed.Next().whole, der::Oid(BASIC_RESPONSE)))
    {
        throw Malformed("not a basic response");
    }
    der::Parser basic = typed.Enter(der::OCTET_STRING).Enter();
    const der::Element data = basic.Next(der::SEQUENCE);
    const auto signatureId = SignatureId::Parse(basic.Next(der::SEQUENCE).whole);

    der::Parser in(data.contents);
    der::Parser single = der::Parser(Seek(in, der::SEQUENCE)).Enter();
    if (!Equal(single.Next().whole, id) || !Equal(Seek(in, der::EXPLICIT + 1), extensions) ||
        !signatureId.Verifies(meter, issuer, data.whole, basic.BitString()))
    {
        throw Malformed("not the CA's answer to our query");
    }
    return static_cast<Status::Kind>(std::min<int>(single.Next().tag & 0x1f, Status::Unknown));
}

} // namespace ns3::hipsec::ocsp
