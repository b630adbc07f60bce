// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_TOML_H
#define HIPSEC_TOML_H

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ns3::hipsec
{

/// A TOML table whose errors are InputErrors that name the file, the line and the key.
class TomlTable
{
  public:
    static TomlTable Parse(std::string_view text, const std::string& file);
    /// A file of model/data.
    static TomlTable Embedded(const std::string& path);

    bool Has(std::string_view key) const;
    /// In the order of the file.
    std::vector<std::string> Keys() const;
    /// Refuses every other key.
    void Allow(const std::vector<std::string>& keys) const;

    /// Without a fallback, the key is required.
    std::string String(std::string_view key, std::optional<std::string> fallback = {}) const;
    double Number(std::string_view key, std::optional<double> fallback = {}) const;
    uint32_t Count(std::string_view key, std::optional<uint32_t> fallback = {}) const;
    /// False if absent.
    bool Flag(std::string_view key) const;
    /// An array of exactly this many numbers.
    std::vector<double> Numbers(std::string_view key, size_t count) const;
    /// A string or a number, as text.
    std::string Scalar(std::string_view key) const;
    TomlTable Table(std::string_view key) const;
    /// An array of tables; empty if absent.
    std::vector<TomlTable> Tables(std::string_view key) const;

    /// "FILE line N", of the key if it is there and else of the table.
    std::string Where(std::string_view key = {}) const;
    [[noreturn]] void Fail(std::string_view key, std::string_view problem) const;

  private:
    struct Impl;
    explicit TomlTable(std::shared_ptr<const Impl> impl);
    std::shared_ptr<const Impl> m_impl;
};

} // namespace ns3::hipsec

#endif // HIPSEC_TOML_H
