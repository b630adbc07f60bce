// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_INPUT_ERROR_H
#define HIPSEC_INPUT_ERROR_H

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace ns3::hipsec
{

/**
 * A setting or a file that cannot be used; the message says where and how to mend it.
 * Left uncaught, it ends the program with its message and status 2, not with an abort.
 */
class InputError : public std::runtime_error
{
  public:
    explicit InputError(const std::string& message);
};

/// "unknown WHAT 'GIVEN'", followed by the nearest of the valid names.
std::string UnknownName(std::string_view what,
                        std::string_view given,
                        const std::vector<std::string>& valid);

} // namespace ns3::hipsec

#endif // HIPSEC_INPUT_ERROR_H
