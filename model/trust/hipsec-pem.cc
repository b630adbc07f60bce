// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-pem.h"

#include "ns3/hipsec-text.h"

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

std::string
ToPem(std::string_view label, ByteView contents)
{
    constexpr size_t LINE = 64;
    const std::string digits = ToBase64(contents);
    std::string text = Text("-----BEGIN ", label, "-----\n");
    for (size_t at = 0; at < digits.size(); at += LINE)
    {
        text += digits.substr(at, LINE) + "\n";
    }
    return Text(text, "-----END ", label, "-----\n");
}

std::vector<Bytes>
FromPem(std::string_view text, std::string_view label)
{
    std::vector<Bytes> blocks;
    std::optional<std::string> digits;
    for (const std::string& line : Split(text, '\n'))
    {
        if (line.starts_with("-----BEGIN ") && line.ends_with(Text(label, "-----")))
        {
            digits = "";
        }
        else if (digits && line.starts_with("-----END "))
        {
            blocks.push_back(FromBase64(*digits));
            digits.reset();
        }
        else if (digits)
        {
            *digits += line;
        }
    }
    return digits ? throw Malformed("a PEM block is cut short") : blocks;
}

} // namespace ns3::hipsec
