// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-carried-tags.h"

#include "ns3/hipsec-bytes.h"

#include <memory>

namespace ns3::hipsec
{
namespace
{

class CarriedTags : public Tag
{
  public:
    static TypeId GetTypeId()
    {
        static const TypeId tid = TypeId("ns3::hipsec::CarriedTags")
                                      .SetParent<Tag>()
                                      .SetGroupName("Hipsec")
                                      .AddConstructor<CarriedTags>();
        return tid;
    }

    TypeId GetInstanceTypeId() const override
    {
        return GetTypeId();
    }

    uint32_t GetSerializedSize() const override
    {
        return 4 + contents.size();
    }

    void Serialize(TagBuffer buffer) const override
    {
        buffer.WriteU32(contents.size());
        buffer.Write(contents.data(), contents.size());
    }

    void Deserialize(TagBuffer buffer) override
    {
        contents.resize(buffer.ReadU32());
        buffer.Read(contents.data(), contents.size());
    }

    void Print(std::ostream& out) const override
    {
        out << contents.size() << " bytes of tags";
    }

    Bytes contents; ///< for each tag: | type | start | end | length | its bytes |
};

std::unique_ptr<Tag>
NewTag(TypeId type)
{
    return std::unique_ptr<Tag>(dynamic_cast<Tag*>(type.GetConstructor()()));
}

} // namespace

void
PackTags(const Packet& inner, Packet& outer)
{
    ByteTagIterator tags = inner.GetByteTagIterator();
    if (!tags.HasNext())
    {
        return;
    }
    Writer out;
    while (tags.HasNext())
    {
        const ByteTagIterator::Item item = tags.Next();
        if (!item.GetTypeId().HasConstructor())
        {
            continue;
        }
        const auto tag = NewTag(item.GetTypeId());
        item.GetTag(*tag);
        Bytes bytes(tag->GetSerializedSize());
        tag->Serialize(TagBuffer(bytes.data(), bytes.data() + bytes.size()));
        out.U16(item.GetTypeId().GetUid())
            .U32(item.GetStart())
            .U32(item.GetEnd())
            .U32(bytes.size())
            .Put(bytes);
    }
    CarriedTags carried;
    carried.contents = out.Take();
    if (!carried.contents.empty())
    {
        outer.AddByteTag(carried);
    }
}

void
UnpackTags(const Packet& outer, Packet& inner)
{
    CarriedTags carried;
    if (!outer.GetByteTagIterator().HasNext() || !outer.FindFirstMatchingByteTag(carried))
    {
        return;
    }
    for (Reader in(carried.contents); in.Left() > 0;)
    {
        TypeId type;
        type.SetUid(in.U16());
        const uint32_t start = in.U32();
        const uint32_t end = std::min(in.U32(), inner.GetSize());
        Bytes bytes = Copy(in.Get(in.U32()));
        const auto tag = NewTag(type);
        tag->Deserialize(TagBuffer(bytes.data(), bytes.data() + bytes.size()));
        inner.AddByteTag(*tag, std::min(start, end), end);
    }
}

} // namespace ns3::hipsec
