// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-der.h"

#include "ns3/hipsec-text.h"

#include <ctime>

namespace ns3::hipsec::der
{
namespace
{

ByteView
WithoutLeadingZeros(ByteView number)
{
    while (number.size() > 1 && number[0] == 0)
    {
        number = number.subspan(1);
    }
    return number;
}

} // namespace

Bytes
Encode(uint8_t tag, ByteView contents)
{
    Writer out;
    out.U8(tag);
    if (contents.size() < 0x80)
    {
        out.U8(contents.size());
    }
    else
    {
        const Bytes length = Writer().U32(contents.size()).Take();
        const ByteView digits = WithoutLeadingZeros(length);
        out.U8(0x80 | digits.size()).Put(digits);
    }
    return out.Put(contents).Take();
}

Bytes
Sequence(std::initializer_list<ByteView> elements)
{
    return Encode(SEQUENCE, Concat(elements));
}

Bytes
Integer(ByteView magnitude)
{
    magnitude = WithoutLeadingZeros(magnitude);
    return Encode(INTEGER, Writer().Zeros(magnitude[0] >> 7).Put(magnitude).Take());
}

Bytes
BitString(ByteView bytes)
{
    return Encode(BIT_STRING, Writer().U8(0).Put(bytes).Take());
}

Bytes
Oid(std::string_view dotted)
{
    std::vector<uint64_t> arcs;
    for (const auto& arc : Split(dotted, '.'))
    {
        arcs.push_back(std::stoul(arc));
    }
    arcs.at(1) += 40 * arcs[0];
    Writer out;
    for (uint64_t arc : std::span(arcs).subspan(1))
    {
        for (int shift = 28; shift > 0; shift -= 7)
        {
            if (arc >> shift != 0)
            {
                out.U8(0x80 | ((arc >> shift) & 0x7f));
            }
        }
        out.U8(arc & 0x7f);
    }
    return Encode(OID, out.Take());
}

Parser::Parser(ByteView bytes)
    : m_rest(bytes)
{
}

bool
Parser::AtEnd() const
{
    return m_rest.empty();
}

bool
Parser::NextIs(uint8_t tag) const
{
    return !AtEnd() && m_rest[0] == tag;
}

Element
Parser::Next()
{
    Reader in(m_rest);
    const uint8_t tag = in.U8();
    size_t length = in.U8();
    if (length >= 0x80)
    {
        const ByteView digits = in.Get(length - 0x80);
        if (digits.empty() || digits.size() > 3)
        {
            throw Malformed("bad DER length");
        }
        length = 0;
        for (uint8_t digit : digits)
        {
            length = (length << 8) | digit;
        }
    }
    const ByteView contents = in.Get(length);
    const ByteView whole = m_rest.first(m_rest.size() - in.Left());
    m_rest = in.Rest();
    return {tag, contents, whole};
}

Element
Parser::Next(uint8_t tag)
{
    if (!NextIs(tag))
    {
        throw Malformed("unexpected DER element");
    }
    return Next();
}

Parser
Parser::Enter(uint8_t tag)
{
    return Parser(Next(tag).contents);
}

Bytes
Parser::Integer(size_t width)
{
    const ByteView contents = Next(INTEGER).contents;
    const ByteView digits = WithoutLeadingZeros(contents);
    if (contents.empty() || contents[0] >= 0x80 || (width > 0 && digits.size() > width))
    {
        throw Malformed("DER integer out of range");
    }
    return Writer().Zeros(width > 0 ? width - digits.size() : 0).Put(digits).Take();
}

ByteView
Parser::BitString()
{
    Reader in(Next(BIT_STRING).contents);
    if (in.U8() != 0)
    {
        throw Malformed("bit string is not whole bytes");
    }
    return in.Rest();
}

Bytes
Time(int64_t seconds, bool generalized)
{
    std::tm time{};
    const std::time_t since = seconds;
    gmtime_r(&since, &time);
    std::string text(16, '\0');
    text.resize(std::strftime(text.data(), text.size(), "%Y%m%d%H%M%SZ", &time));
    return time.tm_year < 150 && !generalized ? Encode(UTC_TIME, AsBytes(text.substr(2)))
                                              : Encode(GENERALIZED_TIME, AsBytes(text));
}

int64_t
Parser::Time()
{
    const Element element = Next();
    std::string text(element.contents.begin(), element.contents.end());
    if (element.tag == UTC_TIME)
    {
        text.insert(0, text < "50" ? "20" : "19");
    }
    if (text.size() != 15 || text.find_first_not_of("0123456789") != 14 || text.back() != 'Z')
    {
        throw Malformed("bad time");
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

} // namespace ns3::hipsec::der
