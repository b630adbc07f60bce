// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_TEST_SUPPORT_H
#define HIPSEC_TEST_SUPPORT_H

#include "ns3/hipsec-credentials.h"
#include "ns3/test.h"

#include <functional>
#include <sstream>

/// Defines a test case of the suite that its file is named after.
#define HIPSEC_TEST(name)                                                                          \
    class name##Case : public TestCase                                                             \
    {                                                                                              \
      public:                                                                                      \
        name##Case()                                                                               \
            : TestCase(#name)                                                                      \
        {                                                                                          \
        }                                                                                          \
                                                                                                   \
      private:                                                                                     \
        void DoRun() override;                                                                     \
    };                                                                                             \
    const bool g_registered##name = Register(__FILE__, new name##Case);                            \
    void name##Case::DoRun()

/// Ends the test case if the condition is false; the optional rest is streamed into the message.
#define CHECK(condition, ...)                                                                      \
    if (!(condition))                                                                              \
    {                                                                                              \
        ReportTestFailure(#condition,                                                              \
                          "false",                                                                 \
                          "true",                                                                  \
                          (std::ostringstream() << "" __VA_OPT__(<<) __VA_ARGS__).str(),           \
                          __FILE__,                                                                \
                          __LINE__);                                                               \
        return;                                                                                    \
    }

/// Ends the test case, as skipped, if the reference material is absent.
#define NEEDS_SHARED()                                                                             \
    if (SharedFolder().empty())                                                                    \
    {                                                                                              \
        return;                                                                                    \
    }

namespace ns3::hipsec::test
{

bool Register(const std::string& file, TestCase* testCase);

/// The folder of RFCs and captures beside the checkout; if there is none, says so and is empty.
std::string SharedFolder();

inline const Algorithm&
Named(std::string_view name)
{
    return Catalogue::Current().Get(name);
}

std::unique_ptr<Provider> NewProvider(std::string_view name, uint64_t seed);
/// A key that accepts peers of any algorithm, without certificates. All share one KGC.
Credentials NewCredentials(std::string_view provider,
                           std::string_view algorithm,
                           uint64_t seed,
                           ByteView identity = {});
/// How many operations of this kind the workload has.
uint64_t CountOf(const Workload& workload, Operation operation);

/// The message of the exception that the function throws; empty if it throws none.
template <typename Exception>
std::string
Thrown(const std::function<void()>& function)
{
    try
    {
        function();
    }
    catch (const Exception& exception)
    {
        return exception.what();
    }
    return {};
}

inline bool
Contains(std::string_view text, std::string_view part)
{
    return text.find(part) != std::string_view::npos;
}

} // namespace ns3::hipsec::test

#endif // HIPSEC_TEST_SUPPORT_H
