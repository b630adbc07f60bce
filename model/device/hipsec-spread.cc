// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-spread.h"

#include "ns3/hipsec-input-error.h"
#include "ns3/hipsec-text.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace ns3::hipsec
{
namespace
{

const std::vector<std::string>&
ShapeNames()
{
    static const std::vector<std::string> names{"lognormal", "exponential", "uniform"};
    return names;
}

} // namespace

const std::string&
Name(Spread::Shape shape)
{
    return ShapeNames().at(static_cast<size_t>(shape));
}

std::optional<Spread>
Spread::Read(const Row& row, double meanMs)
{
    const auto least = row.Number("min_ms", meanMs);
    const auto deviation = row.Number("sd_ms", 100 * meanMs);
    std::string name = Lower(row.Get("distribution"));
    if (name.empty() && !least && !deviation)
    {
        return std::nullopt;
    }
    name = name.empty() ? Name(deviation ? Shape::Lognormal : Shape::Exponential) : name;
    const auto found = std::ranges::find(ShapeNames(), name);
    if (found == ShapeNames().end())
    {
        row.Fail(UnknownName("distribution", name, ShapeNames()));
    }
    const auto shape = static_cast<Shape>(found - ShapeNames().begin());
    if (deviation.has_value() != (shape == Shape::Lognormal))
    {
        row.Fail("a lognormal distribution takes sd_ms; the others follow from time_ms and min_ms");
    }
    if (least.value_or(0) == meanMs || deviation == 0)
    {
        return std::nullopt;
    }
    return Spread{shape, least.value_or(0) / meanMs, deviation.value_or(0) / meanMs};
}

double
Spread::Draw(SeededRandom& random) const
{
    const double rest = 1 - least;
    const double uniform = random.Uniform();
    if (shape != Shape::Lognormal)
    {
        return least + (rest * (shape == Shape::Uniform ? 2 * uniform : -std::log(uniform)));
    }
    // Box and Muller, since the standard library's distributions differ between its makers.
    const double normal =
        std::sqrt(-2 * std::log(uniform)) * std::cos(2 * std::numbers::pi * random.Uniform());
    const double variance = std::log1p(std::pow(deviation / rest, 2));
    return least + (rest * std::exp((std::sqrt(variance) * normal) - (variance / 2)));
}

} // namespace ns3::hipsec
