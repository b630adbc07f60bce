// SPDX-License-Identifier: GPL-2.0-only

// The extension hipsec._core. Its types are declared in analysis/hipsec/_core.pyi.

#include "hipsec-bindings.h"

#include "ns3/config.h"
#include "ns3/hipsec-experiment.h"
#include "ns3/hipsec-input-error.h"
#include "ns3/hipsec-profile.h"
#include "ns3/hipsec-setting-keys.h"
#include "ns3/hipsec-text.h"
#include "ns3/hipsec-units.h"
#include "ns3/names.h"
#include "ns3/simulator.h"

#include <csignal>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>
#include <sys/prctl.h>

namespace nb = nanobind;
using namespace ns3::hipsec;

namespace
{

nb::list
ToList(const std::vector<Record>& records)
{
    nb::list list;
    for (const Record& record : records)
    {
        list.append(ToDict(record));
    }
    return list;
}

nb::list
Keys()
{
    nb::list keys;
    for (const SettingKey& key : SettingKeys())
    {
        nb::dict dict = ToDict(Record()
                                   .Add("name", key.name)
                                   .Add("default", key.fallback)
                                   .Add("help", key.help)
                                   .Add("is_profile", key.type == SettingKey::Type::Profile)
                                   .Add("is_whole", key.type == SettingKey::Type::Integer)
                                   .Add("only_key", key.onlyKey));
        dict["words"] = key.words;
        dict["only_values"] = key.onlyValues;
        keys.append(dict);
    }
    return keys;
}

nb::list
AlgorithmRows()
{
    std::vector<Record> rows;
    for (const Algorithm* a : Catalogue::Builtin().All(
             {AlgorithmKind::Signature, AlgorithmKind::SharedKey, AlgorithmKind::KeyExchange}))
    {
        rows.emplace_back()
            .Add("name", a->name)
            .Add("key", std::string(a->kind == AlgorithmKind::KeyExchange ? "kex" : "auth"))
            .Add("family", a->family)
            .Add("security_bits", a->securityBits)
            .Add("public_key_bytes", a->publicKeyBytes)
            .Add("signature_bytes", a->signatureBytes)
            .Add("certifiable", a->kind == AlgorithmKind::Signature && !a->certificateless);
    }
    return ToList(rows);
}

nb::dict
DescribeProfile(const std::string& name)
{
    const auto profile = Profile::Load(name);
    const Power& power = profile->power;
    std::vector<Record> costs;
    for (const Algorithm* algorithm : Catalogue::Builtin().All())
    {
        for (Operation operation : algorithm->Operations())
        {
            const auto found = profile->costs.find({algorithm, operation});
            if (found == profile->costs.end())
            {
                continue;
            }
            const Cost& cost = found->second;
            costs.emplace_back()
                .Add("algorithm", algorithm->name)
                .Add("operation", Name(operation))
                .Add("time_ms", cost.callMs)
                .Add("basis", Name(cost.basis))
                .Add("source", cost.source)
                .Add("ms_per_byte", cost.byteMs)
                .Add("low_factor", cost.bounds.low)
                .Add("high_factor", cost.bounds.high)
                .Add("current_ma", cost.currentMa)
                .Add("voltage_v", cost.voltageV ? cost.voltageV : power.voltageV);
        }
    }
    nb::dict dict = ToDict(Record()
                               .Add("name", profile->name)
                               .Add("description", profile->description)
                               .Add("library", profile->library)
                               .Add("donor", profile->donor));
    dict["power"] = ToDict(Record()
                               .Add("voltage_v", power.voltageV)
                               .Add("active_ma", power.activeMa)
                               .Add("idle_ma", power.idleMa)
                               .Add("radio_ma", power.radioMa)
                               .Add("sleep_ma", power.sleepMa)
                               .Add("battery_mah", power.batteryMah)
                               .Add("low_factor", power.bounds.low)
                               .Add("high_factor", power.bounds.high)
                               .Add("basis", Name(power.basis))
                               .Add("source", power.source));
    dict["costs"] = ToList(costs);
    return dict;
}

/// In a forked process: forgets what a script did to ns-3, and ends when its parent does.
void
BecomeWorker()
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    ns3::Simulator::Destroy();
    ns3::Names::Clear();
    ns3::Config::Reset();
}

} // namespace

NB_MODULE(_core, module)
{
    const nb::exception<InputError> inputError(module, "InputError", PyExc_ValueError);
    BindEmulation(module);
    BindSchemes(module);
    module.def("model_version", ModelVersion);
    module.def("pin_profiles", Profile::Pin);
    module.def("parse_seconds", ParseSeconds);
    module.def("parse_rate", [](const std::string& text) { return ParseBitsPerSecond(text); });
    module.def("become_worker", BecomeWorker);
    nb::class_<CostsUsed>(module, "CostsUsed")
        .def(nb::init<>())
        .def("rows", [](const CostsUsed& used) { return ToList(used.Rows()); });
    nb::class_<SettingKey>(module, "Parameter")
        .def("__init__",
             [](SettingKey* key, const std::string& name, uint8_t type, double least, double most) {
                 new (key)
                     SettingKey{name, static_cast<SettingKey::Type>(type), "", "", {}, least, most};
             })
        .def("is_profile",
             [](const SettingKey& key) { return key.type == SettingKey::Type::Profile; })
        .def("is_text", [](const SettingKey& key) { return key.type == SettingKey::Type::Text; })
        .def("is_whole",
             [](const SettingKey& key) { return key.type == SettingKey::Type::Integer; })
        .def("check", &SettingKey::Check)
        .def("to_value", &SettingKey::ToValue);
    module.def("setting_keys", Keys);
    module.def("check_setting", Settings::Check);
    module.def("algorithms", AlgorithmRows);
    module.def("profile_names", Profile::BuiltinNames);
    module.def("profile", DescribeProfile);
    module.def("unknown_name", UnknownName);
    module.def("read_text_file", ReadTextFile);
    nb::class_<Settings>(module, "Settings")
        .def(nb::init<const Settings::Given&>())
        .def("to_record", [](const Settings& settings) { return ToDict(settings.ToRecord()); })
        .def("check", CheckExperiment)
        .def("caution", &Settings::Caution)
        .def("run",
             [](const Settings& settings,
                uint64_t run,
                const std::string& pcapPrefix,
                CostsUsed& used) {
                 return ToDict(
                     RunExperiment(settings, {.run = run, .pcapPrefix = pcapPrefix, .costs = &used})
                         .record);
             })
        .def("explain", [](const Settings& settings, uint64_t run) {
            const Result result = RunExperiment(settings, {run, "", true});
            return nb::make_tuple(ToDict(result.record),
                                  ToList(result.charges),
                                  ToList(result.steps),
                                  ToList(result.messages),
                                  ToList(result.operations));
        });
}
