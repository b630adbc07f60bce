// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-reassembly.h"

#include <algorithm>

namespace ns3::hipsec::middlebox
{
namespace
{

constexpr size_t MOST_PACKETS = 64;
constexpr size_t MOST_FRAGMENTS = 64;

struct Fragment
{
    ByteView payload;
    uint32_t id = 0;
    size_t offset = 0;
    bool more = false;
};

/// RFC 791 section 3.1 and RFC 8200 section 4.5. A link may have padded the packet.
Fragment
Read(const ip::Summary& summary, ByteView packet)
{
    Reader header(packet.subspan(2));
    Reader rest(packet.subspan(summary.headerBytes));
    if (summary.source.address.IsV4())
    {
        const ByteView payload = rest.Get(header.U16() - summary.headerBytes);
        const uint16_t id = header.U16();
        const uint16_t flags = header.U16();
        return {payload, id, (flags & 0x1fff) * 8UL, (flags & 0x2000) != 0};
    }
    Reader in(rest.Get(header.U32() & 0xffff));
    if (summary.nextHeader == summary.protocol)
    {
        return {in.Rest()};
    }
    if (summary.nextHeader != ip::FRAGMENT_HEADER || in.Get(2)[0] != summary.protocol)
    {
        throw Malformed("extension headers");
    }
    const uint16_t flags = in.U16();
    const uint32_t id = in.U32();
    return {in.Rest(), id, flags & 0xfff8UL, (flags & 1) != 0};
}

} // namespace

std::optional<Reassembly::Whole>
Reassembly::Add(const ip::Summary& summary, ByteView packet, Release release)
{
    const Fragment fragment = Read(summary, packet);
    if (fragment.offset == 0 && !fragment.more)
    {
        return Whole{Copy(fragment.payload), {std::move(release)}};
    }
    const std::tuple id{summary.source.address,
                        summary.destination.address,
                        summary.protocol,
                        fragment.id};
    auto partial = std::ranges::find(m_partial, id, &Partial::id);
    if (partial == m_partial.end())
    {
        if (m_partial.size() == MOST_PACKETS)
        {
            m_partial.pop_front();
        }
        partial = m_partial.insert(m_partial.end(), {id});
    }
    if (partial->pieces.size() == MOST_FRAGMENTS ||
        !partial->pieces.emplace(fragment.offset, Copy(fragment.payload)).second)
    {
        throw Malformed("a fragment too many");
    }
    partial->releases.push_back(std::move(release));
    if (!fragment.more)
    {
        partial->length = fragment.offset + fragment.payload.size();
    }
    Whole whole;
    for (const auto& [offset, piece] : partial->pieces)
    {
        if (offset != whole.payload.size())
        {
            return std::nullopt;
        }
        whole.payload.insert(whole.payload.end(), piece.begin(), piece.end());
    }
    if (partial->length != whole.payload.size())
    {
        return std::nullopt;
    }
    whole.releases = std::move(partial->releases);
    m_partial.erase(partial);
    return whole;
}

} // namespace ns3::hipsec::middlebox
