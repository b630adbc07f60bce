// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-dns-message.h"

#include "ns3/hipsec-input-error.h"
#include "ns3/hipsec-text.h"

#include <algorithm>

namespace ns3::hipsec::dns
{
namespace
{

constexpr size_t HEADER_BYTES = 12;
constexpr size_t LONGEST_LABEL = 63;
constexpr size_t LONGEST_NAME = 255;
constexpr uint8_t POINTER = 0xc0;

constexpr uint16_t RESPONSE = 0x8000;
constexpr uint16_t AUTHORITATIVE = 0x0400;
constexpr uint16_t TRUNCATED = 0x0200;
constexpr uint16_t RECURSION_DESIRED = 0x0100;

} // namespace

std::string
NameOf(Rcode rcode)
{
    static const std::vector<std::string> names{"NOERROR",
                                                "FORMERR",
                                                "SERVFAIL",
                                                "NXDOMAIN",
                                                "NOTIMP",
                                                "REFUSED",
                                                "YXDOMAIN",
                                                "YXRRSET",
                                                "NXRRSET",
                                                "NOTAUTH",
                                                "NOTZONE"};
    const auto number = static_cast<size_t>(rcode);
    return number < names.size() ? names[number] : Text("RCODE ", number);
}

Name
MakeName(std::string_view dotted)
{
    Writer out;
    bool fits = dotted.size() + 2 <= LONGEST_NAME;
    for (const auto& label : Split(dotted, '.'))
    {
        fits = fits && label.size() <= LONGEST_LABEL;
        out.U8(label.size()).Put(AsBytes(label));
    }
    if (!fits)
    {
        throw InputError(
            Text("'",
                 dotted,
                 "' is too long for DNS; a label has up to 63 letters, and a name 253"));
    }
    return out.U8(0).Take();
}

Name
Canonical(Name name)
{
    // No length is as high as a capital letter.
    for (uint8_t& byte : name)
    {
        byte |= byte >= 'A' && byte <= 'Z' ? 0x20 : 0;
    }
    return name;
}

bool
IsWithin(const Name& name, const Name& zone)
{
    size_t at = 0;
    while (name.size() - at > zone.size())
    {
        at += 1 + name[at];
    }
    return Canonical(Copy(ByteView(name).subspan(at))) == Canonical(zone);
}

Name
ReadName(Reader& in, ByteView message)
{
    Name name;
    Reader elsewhere({});
    Reader* source = &in;
    for (size_t steps = 0; steps < LONGEST_NAME && name.size() < LONGEST_NAME; ++steps)
    {
        const uint8_t length = source->U8();
        if (length >= POINTER)
        {
            const size_t target = ((length & ~POINTER) << 8) | source->U8();
            elsewhere = Reader(message);
            elsewhere.Get(target);
            source = &elsewhere;
            continue;
        }
        if (length > LONGEST_LABEL)
        {
            break;
        }
        name = Writer().Put(name).U8(length).Put(source->Get(length)).Take();
        if (length == 0)
        {
            return name;
        }
    }
    throw Malformed("a bad domain name");
}

Bytes
Record::Encode() const
{
    return Writer()
        .Put(name)
        .U16(static_cast<uint16_t>(type))
        .U16(klass)
        .U32(ttl)
        .U16(data.size())
        .Put(data)
        .Take();
}

Message
Message::Parse(ByteView bytes, size_t* lastRecordAt)
{
    Reader in(bytes);
    Message message;
    message.id = in.U16();
    const uint16_t flags = in.U16();
    message.response = (flags & RESPONSE) != 0;
    message.opcode = static_cast<Opcode>((flags >> 11) & 0x0f);
    message.authoritative = (flags & AUTHORITATIVE) != 0;
    message.truncated = (flags & TRUNCATED) != 0;
    message.recursionDesired = (flags & RECURSION_DESIRED) != 0;
    message.rcode = static_cast<Rcode>(flags & 0x0f);
    Reader counts(in.Get(8));
    for (auto* section :
         {&message.questions, &message.answers, &message.authorities, &message.additionals})
    {
        for (size_t count = counts.U16(); count > 0; --count)
        {
            if (lastRecordAt != nullptr)
            {
                *lastRecordAt = bytes.size() - in.Left();
            }
            Record& record = section->emplace_back(
                Record{ReadName(in, bytes), static_cast<Type>(in.U16()), in.U16()});
            if (section != &message.questions)
            {
                record.ttl = in.U32();
                record.data = Copy(in.Get(in.U16()));
            }
        }
    }
    if (in.Left() > 0)
    {
        throw Malformed("bytes after the last record");
    }
    return message;
}

Bytes
Message::Encode() const
{
    Writer out;
    out.U16(id).U16((response ? RESPONSE : 0) | (static_cast<uint8_t>(opcode) << 11) |
                    (authoritative ? AUTHORITATIVE : 0) | (truncated ? TRUNCATED : 0) |
                    (recursionDesired ? RECURSION_DESIRED : 0) | static_cast<uint8_t>(rcode));
    out.U16(questions.size()).U16(answers.size()).U16(authorities.size()).U16(additionals.size());
    for (const Record& question : questions)
    {
        out.Put(question.name).U16(static_cast<uint16_t>(question.type)).U16(question.klass);
    }
    for (const auto* section : {&answers, &authorities, &additionals})
    {
        for (Record record : *section)
        {
            if (!questions.empty() && record.name == questions[0].name && record.name.size() > 2)
            {
                record.name = {POINTER, HEADER_BYTES};
            }
            out.Put(record.Encode());
        }
    }
    return out.Take();
}

Record
SizeOffer()
{
    return {{0}, Type::Opt, LARGEST_DATAGRAM};
}

} // namespace ns3::hipsec::dns
