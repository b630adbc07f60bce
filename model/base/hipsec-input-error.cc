// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-input-error.h"

#include "hipsec-text.h"

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <numeric>

namespace ns3::hipsec
{
namespace
{

std::terminate_handler g_previousHandler = nullptr;

void
ReportUncaught()
{
    try
    {
        if (auto error = std::current_exception())
        {
            std::rethrow_exception(error);
        }
    }
    catch (const InputError& error)
    {
        std::cout.flush();
        std::cerr << "hipsec: " << error.what() << '\n';
        std::_Exit(2);
    }
    catch (...)
    {
        g_previousHandler();
    }
    g_previousHandler();
}

size_t
EditDistance(std::string_view a, std::string_view b)
{
    std::vector<size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (char c : a)
    {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= b.size(); ++j)
        {
            size_t best =
                std::min({row[j] + 1, row[j - 1] + 1, diagonal + (c == b[j - 1] ? 0 : 1)});
            diagonal = row[j];
            row[j] = best;
        }
    }
    return row.back();
}

} // namespace

InputError::InputError(const std::string& message)
    : std::runtime_error(message)
{
    if (g_previousHandler == nullptr)
    {
        g_previousHandler = std::set_terminate(ReportUncaught);
    }
}

std::string
UnknownName(std::string_view what, std::string_view given, const std::vector<std::string>& valid)
{
    constexpr size_t LONGEST = 80;
    constexpr size_t LIST_ALL = 10;
    constexpr size_t NEAREST = 4;
    given = given.substr(0, LONGEST);
    const std::string wanted = Lower(given);
    auto distance = [&](const std::string& name) {
        bool part = wanted.size() > 2 && name.find(wanted) != std::string::npos;
        return part ? 1 : EditDistance(wanted, name);
    };
    std::vector<std::string> names = valid;
    std::ranges::stable_sort(names, {}, distance);
    const bool all = names.size() <= LIST_ALL;
    names.resize(all ? names.size() : NEAREST);
    return Text("unknown ",
                what,
                " '",
                given,
                "'; ",
                all ? "choose from " : "the nearest are ",
                Join(names, ", "));
}

} // namespace ns3::hipsec
