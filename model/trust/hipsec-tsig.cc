// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-tsig.h"

#include "hipsec-pem.h"

#include "ns3/hipsec-input-error.h"

#include <algorithm>

namespace ns3::hipsec::dns
{
namespace
{

constexpr size_t ADDITIONAL_COUNT_AT = 10;

Bytes
WithAdditionals(Bytes message, int more)
{
    uint8_t* count = &message.at(ADDITIONAL_COUNT_AT);
    boost::endian::store_big_u16(count, boost::endian::load_big_u16(count) + more);
    return message;
}

Bytes
Timers(const Tsig& tsig)
{
    return Writer().U16(tsig.date >> 32).U32(tsig.date).U16(tsig.fudge).Take();
}

Bytes
Outcome(const Tsig& tsig)
{
    return Writer()
        .U16(static_cast<uint16_t>(tsig.error))
        .U16(tsig.other.size())
        .Put(tsig.other)
        .Take();
}

/// RFC 8945 section 4.3.
Bytes
Mac(Meter& meter, const Tsig& tsig, const TsigKey& key, ByteView requestMac)
{
    Writer out;
    if (!requestMac.empty())
    {
        out.U16(requestMac.size()).Put(requestMac);
    }
    out.Put(tsig.covered)
        .Put(Canonical(tsig.keyName))
        .U16(CLASS_ANY)
        .U32(0)
        .Put(Canonical(tsig.algorithm));
    return meter.Hmac(Catalogue::Current().Get("sha256"),
                      key.secret,
                      out.Put(Timers(tsig)).Put(Outcome(tsig)).Take());
}

} // namespace

TsigKey
TsigKey::Read(const std::string& name, const std::string& secret)
{
    try
    {
        return {MakeName(name), FromBase64(secret)};
    }
    catch (const Malformed&)
    {
        throw InputError("the secret of the TSIG key " + name +
                         " is not in base 64; give it as tsig-keygen prints it");
    }
}

std::optional<Tsig>
Tsig::Of(ByteView message)
{
    size_t at = 0;
    const std::vector<Record> records = Message::Parse(message, &at).additionals;
    const auto found = std::ranges::find(records, Type::Tsig, &Record::type);
    if (found == records.end())
    {
        return std::nullopt;
    }
    if (found + 1 != records.end() || found->klass != CLASS_ANY)
    {
        throw Malformed("a misplaced TSIG");
    }
    Reader in(found->data);
    Tsig tsig{found->name, ReadName(in, {})};
    const uint64_t timers = in.U64();
    tsig.date = static_cast<int64_t>(timers >> 16);
    tsig.fudge = timers;
    tsig.mac = Copy(in.Get(in.U16()));
    const ByteView originalId = in.Get(2);
    tsig.covered = WithAdditionals(Concat({originalId, message.subspan(2, at - 2)}), -1);
    tsig.error = static_cast<TsigError>(in.U16());
    tsig.other = Copy(in.Get(in.U16()));
    return tsig;
}

TsigError
Tsig::Check(Meter& meter, const TsigKey& key, ByteView requestMac, int64_t now) const
{
    if (key.secret.empty() || Canonical(keyName) != Canonical(key.name) ||
        Canonical(algorithm) != Tsig().algorithm)
    {
        return TsigError::BadKey;
    }
    if (!Equal(mac, Mac(meter, *this, key, requestMac)))
    {
        return TsigError::BadSig;
    }
    return std::abs(now - date) > fudge ? TsigError::BadTime : TsigError::None;
}

void
Tsig::Sign(Meter& meter, const TsigKey& key, ByteView requestMac)
{
    mac = Mac(meter, *this, key, requestMac);
}

Bytes
Tsig::Attach() const
{
    const Bytes data = Writer()
                           .Put(algorithm)
                           .Put(Timers(*this))
                           .U16(mac.size())
                           .Put(mac)
                           .Put(ByteView(covered).first(2))
                           .Put(Outcome(*this))
                           .Take();
    return Concat(
        {WithAdditionals(covered, 1), Record{keyName, Type::Tsig, CLASS_ANY, 0, data}.Encode()});
}

} // namespace ns3::hipsec::dns
