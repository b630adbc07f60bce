// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_DER_H
#define HIPSEC_DER_H

#include "ns3/hipsec-bytes.h"

/// The part of X.690's distinguished encoding that certificates and signatures need.
namespace ns3::hipsec::der
{

constexpr uint8_t BOOLEAN = 0x01;
constexpr uint8_t INTEGER = 0x02;
constexpr uint8_t BIT_STRING = 0x03;
constexpr uint8_t OCTET_STRING = 0x04;
constexpr uint8_t NULL_VALUE = 0x05;
constexpr uint8_t OID = 0x06;
constexpr uint8_t ENUMERATED = 0x0a;
constexpr uint8_t UTF8_STRING = 0x0c;
constexpr uint8_t UTC_TIME = 0x17;
constexpr uint8_t GENERALIZED_TIME = 0x18;
constexpr uint8_t SEQUENCE = 0x30;
constexpr uint8_t SET = 0x31;
constexpr uint8_t IMPLICIT = 0x80; ///< plus the tag's number
constexpr uint8_t EXPLICIT = 0xa0; ///< plus the tag's number

Bytes Encode(uint8_t tag, ByteView contents);
Bytes Sequence(std::initializer_list<ByteView> elements);
/// A big-endian, unsigned number.
Bytes Integer(ByteView magnitude);
Bytes BitString(ByteView bytes);
Bytes Oid(std::string_view dotted);
/// Seconds since 1970. Unless it is to be generalized, the year has two digits until 2049.
Bytes Time(int64_t seconds, bool generalized = false);

struct Element
{
    uint8_t tag;
    ByteView contents;
    ByteView whole;
};

/// Reads elements one after another. Throws Malformed.
class Parser
{
  public:
    explicit Parser(ByteView bytes);

    bool AtEnd() const;
    bool NextIs(uint8_t tag) const;
    Element Next();
    Element Next(uint8_t tag);
    /// A parser for the contents of the next element.
    Parser Enter(uint8_t tag = SEQUENCE);
    /// An unsigned number, padded to the width, or as short as it can be if that is 0.
    Bytes Integer(size_t width = 0);
    ByteView BitString();
    /// In seconds since 1970.
    int64_t Time();

  private:
    ByteView m_rest;
};

} // namespace ns3::hipsec::der

#endif // HIPSEC_DER_H
