// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-pem.h"

#include <algorithm>
#include <cryptopp/base64.h>

namespace ns3::hipsec
{

std::string
ToBase64(ByteView bytes)
{
    std::string text;
    const CryptoPP::ArraySource source(
        bytes.data(),
        bytes.size(),
        true,
        new CryptoPP::Base64Encoder(new CryptoPP::StringSink(text), false));
    return text;
}

Bytes
FromBase64(std::string_view text)
{
    std::string digits(text);
    std::erase_if(digits, [](unsigned char c) { return std::isspace(c) != 0; });
    Bytes bytes;
    const CryptoPP::StringSource source(
        digits,
        true,
        new CryptoPP::Base64Decoder(new CryptoPP::VectorSink(bytes)));
    if (ToBase64(bytes) != digits)
    {
        throw Malformed("not base 64");
    }
    return bytes;
}

} // namespace ns3::hipsec
