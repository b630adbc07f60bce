// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_TEXT_H
#define HIPSEC_TEXT_H

#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace ns3::hipsec
{

/// The arguments, streamed one after another.
template <typename... Parts>
std::string
Text(const Parts&... parts)
{
    if constexpr ((std::is_convertible_v<const Parts&, std::string_view> && ...))
    {
        // A stream is slow to make.
        std::string text;
        (text.append(std::string_view(parts)), ...);
        return text;
    }
    else
    {
        std::ostringstream out;
        (out << ... << parts);
        return out.str();
    }
}

std::string Lower(std::string_view text);
std::string Trim(std::string_view text);
std::string Join(const std::vector<std::string>& parts, std::string_view separator);
/// The trimmed, non-empty parts.
std::vector<std::string> Split(std::string_view text, char separator);
/// The finite number that is all of the text, whatever the locale.
std::optional<double> ParseNumber(std::string_view text);

/**
 * A user's text file as UTF-8 with LF line ends, whether it was saved as UTF-8, UTF-16 or
 * Latin-1, with or without a byte-order mark. Throws InputError, also above 4 MB.
 */
std::string ReadTextFile(const std::string& path);

/// The same for what was captured from a serial line, whose zero bytes are dropped.
std::string ReadLogFile(const std::string& path);

} // namespace ns3::hipsec

#endif // HIPSEC_TEXT_H
