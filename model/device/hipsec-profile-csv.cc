// SPDX-License-Identifier: GPL-2.0-only

// A profile as a table. One that `hipsec profile template` wrote may extend several devices.

#include "hipsec-cost-rows.h"
#include "hipsec-profile-file.h"

#include "ns3/hipsec-input-error.h"
#include "ns3/hipsec-text.h"

#include <algorithm>

namespace ns3::hipsec
{
namespace
{

std::vector<Row>
ReadRows(const std::string& name, std::string_view text)
{
    Columns columns = CostColumns();
    columns.optional.insert(columns.optional.end(), {"extends", "role"});
    auto rows = ReadCsv(text, name, columns);
    if (rows.empty())
    {
        throw InputError(name + ": there are no costs under the header row; add some");
    }
    return rows;
}

/// What the rows extend; with a role, only the rows for that.
std::vector<std::string>
DevicesOf(const std::vector<Row>& rows, const std::string& role = {})
{
    std::vector<std::string> devices;
    for (const Row& row : rows)
    {
        const std::string device = row.Get("extends");
        if (!device.empty() && std::ranges::count(devices, device) == 0 &&
            (role.empty() || std::ranges::count(Split(Lower(row.Get("role")), ' '), role) > 0))
        {
            devices.push_back(device);
        }
    }
    return devices;
}

/// A CSV file has no [power]: the medians of its rows stand in for rows without figures.
Power
PowerOfRows(const CostTable& costs)
{
    auto median = [&](std::optional<double> Cost::* field) -> std::optional<double> {
        std::vector<double> values;
        for (const auto& [key, cost] : costs)
        {
            if (const auto& value = cost.*field)
            {
                values.push_back(*value);
            }
        }
        return values.empty() ? std::nullopt : std::optional(Median(values));
    };
    return {median(&Cost::voltageV),
            median(&Cost::currentMa),
            {},
            {},
            {},
            {},
            {},
            Basis::Derived,
            "the median of the rows"};
}

} // namespace

std::string
DeviceForRole(const std::string& name, std::string_view text, const std::string& role)
{
    if (IsTomlProfile(name) || Lower(text).find("extends") == std::string::npos)
    {
        return {};
    }
    const auto rows = ReadRows(name, text);
    const auto devices = DevicesOf(rows, role);
    return DevicesOf(rows).size() > 1 && devices.size() == 1 ? devices[0] : "";
}

ProfileFile
ReadCsvProfile(const std::string& name, std::string_view text, const std::string& device)
{
    auto rows = ReadRows(name, text);
    const auto devices = DevicesOf(rows);
    if (device.empty() && devices.size() > 1)
    {
        throw InputError(Text(name,
                              ": it extends several devices (",
                              Join(devices, ", "),
                              "); name one, as ",
                              name,
                              "#",
                              devices[0]));
    }
    if (!device.empty() && std::ranges::count(devices, device) == 0)
    {
        throw InputError(name + ": extends: " + UnknownName("device", device, devices));
    }
    for (const Row& row : rows)
    {
        if (devices.size() > 1 && row.Get("extends").empty())
        {
            row.Fail("extends is empty; say which device this cost is of");
        }
    }
    std::erase_if(rows, [&](const Row& row) {
        return devices.size() > 1 && row.Get("extends") != device;
    });
    ProfileFile file;
    file.extends = devices.size() == 1 ? devices[0] : device;
    file.profile.name = name;
    file.profile.description = rows[0].Get("device");
    file.profile.library = rows[0].Get("library");
    file.profile.costs = ReadCosts(rows);
    file.profile.power = PowerOfRows(file.profile.costs);
    file.powerIsOfRows = true;
    return file;
}

} // namespace ns3::hipsec
