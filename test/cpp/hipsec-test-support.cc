// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-test-support.h"

#include "ns3/hipsec-centre.h"

#include <filesystem>
#include <iostream>

namespace ns3::hipsec::test
{
namespace
{

class Suite : public TestSuite
{
  public:
    using TestSuite::TestSuite;

    void Add(TestCase* testCase)
    {
        AddTestCase(testCase);
    }
};

} // namespace

bool
Register(const std::string& file, TestCase* testCase)
{
    static std::map<std::string, Suite> suites;
    std::string name = std::filesystem::path(file).stem();
    name.resize(name.size() - std::string_view("-test").size());
    suites.try_emplace(name, name).first->second.Add(testCase);
    return true;
}

std::string
SharedFolder()
{
    const char* root = std::getenv("HIPSEC_ROOT");
    std::string folder = std::string(root != nullptr ? root : ".") + "/../shared";
    if (std::filesystem::exists(folder + "/captures"))
    {
        return folder;
    }
    std::cout << "SKIPPED: the RFCs and captures are not in " << folder << '\n';
    return {};
}

std::unique_ptr<Provider>
NewProvider(std::string_view name, uint64_t seed)
{
    return MakeProvider(name, std::make_unique<SeededRandom>(seed));
}

Credentials
NewCredentials(std::string_view provider,
               std::string_view algorithm,
               uint64_t seed,
               ByteView identity)
{
    KeyPair key = NewProvider(provider, seed)->GenerateKeyPair(Named(algorithm), identity);
    if (Named(algorithm).certificateless)
    {
        Centre(NewProvider(provider, 77), Named(algorithm)).Equip(key);
    }
    return {key, {}, {}, Catalogue::Current().All({AlgorithmKind::Signature})};
}

uint64_t
CountOf(const Workload& workload, Operation operation)
{
    uint64_t count = 0;
    for (const Work& work : workload)
    {
        count += work.operation == operation ? work.count : 0;
    }
    return count;
}

} // namespace ns3::hipsec::test
