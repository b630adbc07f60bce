// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_SETTING_KEYS_H
#define HIPSEC_SETTING_KEYS_H

#include "hipsec-record.h"

#include <cstdint>
#include <string>
#include <vector>

namespace ns3::hipsec
{

/// One key of a study.
struct SettingKey
{
    enum class Type : uint8_t
    {
        Word, ///< one of `words` and nothing else
        Flag,
        Integer,
        Number,
        Fraction,
        Duration,
        Rate,
        Auth,
        Kex,
        Cipher,
        Profile,
        Text,       ///< any
        Algorithms, ///< a file of them, which checking makes current
    };

    std::string name;
    Type type;
    std::string fallback;
    std::string help;
    std::vector<std::string> words{}; ///< that it takes, beside the values of its type
    double least = 0;                 ///< in seconds or bit/s
    double most = 0;
    /// It has an effect only where this other key has one of these values.
    std::string onlyKey{};
    std::vector<std::string> onlyValues{};

    /// The value in its usual spelling. Throws InputError, which names the key.
    std::string Check(const std::string& text) const;
    /// A checked value, as a record holds it.
    Value ToValue(const std::string& text) const;
};

/// In the order of a record's columns.
const std::vector<SettingKey>& SettingKeys();

} // namespace ns3::hipsec

#endif // HIPSEC_SETTING_KEYS_H
