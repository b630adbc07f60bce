// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_CSV_H
#define HIPSEC_CSV_H

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ns3::hipsec
{

/// One row of a table of text cells.
struct Row
{
    std::string where;                        ///< "FILE line N"
    std::map<std::string, std::string> cells; ///< the cells that are not empty, by column

    std::string Get(const std::string& column) const;
    /// Empty for an empty cell; an InputError unless it is a number from 0 to the limit.
    std::optional<double> Number(const std::string& column, double limit) const;
    [[noreturn]] void Fail(std::string_view problem) const;
};

/// The columns of a kind of table. Names are lower case, with '_' between words.
struct Columns
{
    std::vector<std::string> required;
    std::vector<std::string>
        optional; ///< other columns are ignored, unless they look like a misspelling
    std::vector<std::string> numeric; ///< these come back with a decimal point and no grouping
};

/// One decimal mark holds for all rows: the one that some number shows beyond doubt.
void NormaliseNumbers(std::vector<Row>& rows, const Columns& columns, char separator);

/**
 * Reads a table as spreadsheets save it: any usual separator and decimal mark, with titles,
 * comments and blank rows. A number that could be read in two ways is an InputError.
 */
std::vector<Row> ReadCsv(std::string_view text, const std::string& file, const Columns& columns);

} // namespace ns3::hipsec

#endif // HIPSEC_CSV_H
