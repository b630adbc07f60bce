// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-text.h"

#include "hipsec-input-error.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <fstream>

namespace ns3::hipsec
{
namespace
{

constexpr size_t MAX_FILE_BYTES = 4'000'000;

std::string
ToUtf8(const std::string& raw)
{
    namespace conv = boost::locale::conv;
    auto byte = [&](size_t i) { return static_cast<unsigned char>(raw[i]); };
    std::u16string units;
    const bool little = raw.starts_with("\xFF\xFE");
    if (little || raw.starts_with("\xFE\xFF"))
    {
        for (size_t i = 2; i + 1 < raw.size(); i += 2)
        {
            units.push_back(static_cast<char16_t>(little ? byte(i) | (byte(i + 1) << 8)
                                                         : byte(i + 1) | (byte(i) << 8)));
        }
        return conv::utf_to_utf<char>(units);
    }
    try
    {
        return conv::utf_to_utf<char>(raw.substr(raw.starts_with("\xEF\xBB\xBF") ? 3 : 0),
                                      conv::stop);
    }
    catch (const conv::conversion_error&)
    {
        for (size_t i = 0; i < raw.size(); ++i)
        {
            units.push_back(byte(i));
        }
        return conv::utf_to_utf<char>(units);
    }
}

} // namespace

std::string
Lower(std::string_view text)
{
    std::string lower(text);
    for (char& c : lower)
    {
        c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    }
    return lower;
}

std::string
Trim(std::string_view text)
{
    constexpr std::string_view SPACE = " \t\r\n";
    const size_t first = text.find_first_not_of(SPACE);
    if (first == std::string_view::npos)
    {
        return {};
    }
    return std::string(text.substr(first, text.find_last_not_of(SPACE) + 1 - first));
}

std::string
Join(const std::vector<std::string>& parts, std::string_view separator)
{
    std::string joined;
    for (size_t i = 0; i < parts.size(); ++i)
    {
        joined.append(i > 0 ? separator : "").append(parts[i]);
    }
    return joined;
}

std::vector<std::string>
Split(std::string_view text, char separator)
{
    std::vector<std::string> parts;
    while (!text.empty())
    {
        const size_t end = std::min(text.find(separator), text.size());
        if (std::string part = Trim(text.substr(0, end)); !part.empty())
        {
            parts.push_back(std::move(part));
        }
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return parts;
}

std::optional<double>
ParseNumber(std::string_view text)
{
    text.remove_prefix(text.starts_with('+') ? 1 : 0);
    double value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error != std::errc() || end != text.end() || !std::isfinite(value))
    {
        return std::nullopt;
    }
    return value;
}

namespace
{

std::string
ReadFile(const std::string& path, bool dropNulls)
{
    std::error_code ignored;
    if (std::filesystem::is_directory(path, ignored))
    {
        throw InputError(path + ": this is a folder; name a file");
    }
    std::ifstream in(path, std::ios::binary);
    if (!in)
    {
        throw InputError(Text(path, ": cannot be read: ", std::strerror(errno)));
    }
    std::string raw;
    std::string block(8192, '\0');
    while (in.read(block.data(), std::ssize(block)).gcount() > 0)
    {
        raw.append(block, 0, in.gcount());
        if (raw.size() > MAX_FILE_BYTES)
        {
            throw InputError(path + ": larger than the limit of 4 MB");
        }
    }
    std::string text = ToUtf8(raw);
    if (dropNulls && !raw.starts_with("PK\3\4")) // a spreadsheet's own file is a ZIP archive
    {
        std::erase(text, '\0');
    }
    if (text.find('\0') != std::string::npos)
    {
        throw InputError(path + ": not a text file; save it as UTF-8 text (a spreadsheet as CSV)");
    }
    boost::algorithm::replace_all(text, "\r\n", "\n");
    std::ranges::replace(text, '\r', '\n');
    boost::algorithm::replace_all(text, "\xC2\xA0", " "); // no-break space
    return text;
}

} // namespace

std::string
ReadTextFile(const std::string& path)
{
    return ReadFile(path, false);
}

std::string
ReadLogFile(const std::string& path)
{
    return ReadFile(path, true);
}

} // namespace ns3::hipsec
