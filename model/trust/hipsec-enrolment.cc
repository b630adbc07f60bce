// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-enrolment.h"

namespace ns3::hipsec::enrolment
{
namespace
{

constexpr size_t ID_BYTES = 2;
constexpr size_t NONCE_BYTES = 16;
constexpr size_t BLOCK_BYTES = 16; ///< also the length of the cipher's key
constexpr size_t MAC_BYTES = 16;
constexpr size_t KEYS_BYTES = BLOCK_BYTES + 32;

const Algorithm&
Cipher()
{
    return Catalogue::Current().Get("aes128-cbc");
}

const Algorithm&
Hash()
{
    return Catalogue::Current().Get("sha256");
}

Bytes
Mac(Meter& meter, ByteView keys, ByteView covered)
{
    Bytes mac = meter.Hmac(Hash(), keys.subspan(BLOCK_BYTES), covered);
    mac.resize(MAC_BYTES);
    return mac;
}

Bytes
Seal(Meter& meter, ByteView keys, ByteView clear, Bytes plain)
{
    const size_t padding = BLOCK_BYTES - (plain.size() % BLOCK_BYTES);
    plain.resize(plain.size() + padding, padding);
    const Bytes iv = meter.Random(BLOCK_BYTES);
    const Bytes covered =
        Concat({clear, iv, meter.Encrypt(Cipher(), keys.first(BLOCK_BYTES), iv, plain)});
    return Concat({covered, Mac(meter, keys, covered)});
}

Bytes
Open(Meter& meter, ByteView keys, size_t clearBytes, ByteView message)
{
    Reader in(message);
    const ByteView covered = in.Get(in.Left() - MAC_BYTES);
    if (!Equal(in.Rest(), Mac(meter, keys, covered)))
    {
        throw Malformed("wrong MAC");
    }
    in = Reader(covered);
    in.Get(clearBytes);
    const ByteView iv = in.Get(BLOCK_BYTES);
    const Bytes plain = meter.Decrypt(Cipher(), keys.first(BLOCK_BYTES), iv, in.Rest());
    return Copy(Reader(plain).Get(plain.size() - plain.back()));
}

} // namespace

Channel::Channel(Meter& meter, const Applicant& applicant)
{
    DeriveKeys(meter, applicant, meter.Random(NONCE_BYTES));
}

Channel::Channel(Meter& meter, const Applicant& applicant, ByteView request)
{
    Reader in(request);
    in.Get(ID_BYTES + 1 + applicant.name.size());
    DeriveKeys(meter, applicant, in.Get(NONCE_BYTES));
}

void
Channel::DeriveKeys(Meter& meter, const Applicant& applicant, ByteView nonce)
{
    m_header = Writer().U8(applicant.name.size()).Put(AsBytes(applicant.name)).Put(nonce).Take();
    const Bytes keys =
        meter.Hkdf(Hash(), nonce, applicant.secret, AsBytes("hipsec enrolment 1"), 2 * KEYS_BYTES);
    m_requestKeys = Copy(ByteView(keys).first(KEYS_BYTES));
    m_answerKeys = Copy(ByteView(keys).last(KEYS_BYTES));
}

std::string
Channel::NameIn(ByteView request)
{
    Reader in(request);
    in.Get(ID_BYTES);
    const ByteView name = in.Get(in.U8());
    return {name.begin(), name.end()};
}

Bytes
Channel::SealRequest(Meter& meter, uint16_t id, ByteView body) const
{
    return Seal(meter, m_requestKeys, Writer().U16(id).Put(m_header).Take(), Copy(body));
}

Bytes
Channel::OpenRequest(Meter& meter, ByteView request) const
{
    return Open(meter, m_requestKeys, ID_BYTES + m_header.size(), request);
}

Bytes
Channel::SealAnswer(Meter& meter, ByteView request, Verdict verdict, ByteView granted) const
{
    return Seal(meter,
                m_answerKeys,
                request.first(ID_BYTES),
                Writer().U8(static_cast<uint8_t>(verdict)).Put(granted).Take());
}

std::pair<Verdict, Bytes>
Channel::OpenAnswer(Meter& meter, ByteView answer) const
{
    const Bytes plain = Open(meter, m_answerKeys, ID_BYTES, answer);
    Reader in(plain);
    return {static_cast<Verdict>(in.U8()), Copy(in.Rest())};
}

const Bytes&
Channel::Header() const
{
    return m_header;
}

} // namespace ns3::hipsec::enrolment
