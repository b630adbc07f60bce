// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-experiment.h"

#include <algorithm>
#include <cmath>

namespace ns3::hipsec
{

std::optional<double>
Percentile(std::vector<double>& values, double fraction)
{
    if (values.empty())
    {
        return std::nullopt;
    }
    const auto rank =
        values.begin() + std::lround(std::ceil(fraction * static_cast<double>(values.size()))) - 1;
    std::ranges::nth_element(values, rank);
    return *rank;
}

Result
RunExperiment(const Settings& settings, const RunOptions& options)
{
    static const std::map<std::string, decltype(&RunLoad)> experiments{
        {"handshake", RunHandshake},
        {"load", RunLoad},
        {"ping", RunPing},
        {"throughput", RunThroughput},
        {"handover", RunHandover},
        {"sensor-network", RunSensorNetwork},
        {"flood", RunFlood},
        {"boot", RunBoot},
        {"wlan-access", RunWlanAccess}};
    Catalogue::Use(settings.Get("algorithms"));
    return experiments.at(settings.Get("experiment"))(settings, options);
}

} // namespace ns3::hipsec
