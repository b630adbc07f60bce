// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_PROGRAM_H
#define HIPSEC_PROGRAM_H

#include "ns3/data-rate.h"
#include "ns3/hipsec-record.h"
#include "ns3/hipsec-setting-keys.h"
#include "ns3/nstime.h"

#include <functional>
#include <limits>
#include <map>

namespace ns3::hipsec
{

/**
 * Makes a user's program an experiment that `hipsec run experiment=NAME` can sweep; see
 * scratch/template.cc. Each run of a sweep has a process of its own, forked inside Run, so global
 * variables and ns-3's defaults start as main left them.
 */
class Program
{
  public:
    /// Builds a simulation, runs it, and adds the run's columns. `ok` is true unless it adds that.
    using Body = std::function<void(Record&)>;

    Program();

    // A variable holds the default, and is set before the body runs. Names are in lower case.
    void AddParameter(const std::string& name, const std::string& help, bool& variable);
    void AddParameter(const std::string& name, const std::string& help, std::string& variable);
    void AddParameter(const std::string& name, const std::string& help, Time& variable);
    void AddParameter(const std::string& name, const std::string& help, DataRate& variable);
    /// A device's name or a profile's path. Stored results know when such a file has changed.
    void AddProfile(const std::string& name, const std::string& help, std::string& variable);

    template <typename Number>
        requires std::is_arithmetic_v<Number>
    void AddParameter(const std::string& name,
                      const std::string& help,
                      Number& variable,
                      double least = -LARGEST,
                      double most = LARGEST)
    {
        using Limits = std::numeric_limits<Number>;
        AddNumber({name,
                   Limits::is_integer ? SettingKey::Type::Integer : SettingKey::Type::Number,
                   "",
                   help,
                   {},
                   std::max(least, static_cast<double>(Limits::lowest())),
                   std::min(most, static_cast<double>(Limits::max()))},
                  static_cast<double>(variable),
                  [&variable](double value) { variable = static_cast<Number>(value); });
    }

    /// By itself the program takes --NAME=VALUE, --seed and --run, and prints a record as CSV.
    int Run(const std::vector<std::string>& arguments, const Body& body);
    int Run(int argc, char** argv, const Body& body);

  private:
    /// Up to here a number's text is exact.
    static constexpr double LARGEST = 1e14;

    struct Parameter
    {
        SettingKey key;
        std::function<void(const std::string&)> set;
    };

    void Add(Parameter parameter);
    void AddNumber(SettingKey key, double value, const std::function<void(double)>& set);
    /// Sets the variables, and returns the columns for them.
    Record Apply(const std::map<std::string, std::string>& given) const;

    std::vector<Parameter> m_parameters;
    uint32_t m_seed = 1;
};

} // namespace ns3::hipsec

#endif // HIPSEC_PROGRAM_H
