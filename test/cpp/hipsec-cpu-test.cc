// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-test-support.h"

#include "ns3/double.h"
#include "ns3/hipsec-device-profile-helper.h"
#include "ns3/hipsec-input-error.h"
#include "ns3/hipsec-protocol-helper.h"
#include "ns3/hipsec-testbed.h"
#include "ns3/internet-stack-helper.h"
#include "ns3/simulator.h"
#include "ns3/uinteger.h"

namespace ns3::hipsec::test::cpu_suite
{
namespace
{

struct Device
{
    explicit Device(uint32_t cores, uint32_t queue = 100, double background = 0)
        : cpu(CreateObjectWithAttributes<DeviceCpu>("Cores",
                                                    UintegerValue(cores),
                                                    "QueueLimit",
                                                    UintegerValue(queue),
                                                    "BackgroundLoad",
                                                    DoubleValue(background)))
    {
        cpu->SetProfile(Profile::Load("imote2"));
    }

    bool Submit(int64_t milliseconds, uint64_t lane = 0, bool essential = false)
    {
        return cpu->Submit({[this] {
                                starts.push_back(Simulator::Now().GetMilliSeconds());
                                return Workload();
                            },
                            {},
                            MilliSeconds(milliseconds),
                            lane,
                            essential});
    }

    SimulationScope scope{1, 1, nullptr};
    Ptr<DeviceCpu> cpu;
    std::vector<int64_t> starts;
};

HIPSEC_TEST(JobsRunWhenTheirTurnComesAndALaneKeepsItsOrder)
{
    Device device(2);
    device.Submit(10, 1);
    device.Submit(10, 1); // waits for its lane, though a core is free
    device.Submit(4, 2);
    device.Submit(4, 3);
    Simulator::Run();
    CHECK((device.starts == std::vector<int64_t>{0, 0, 4, 10}) &&
          Simulator::Now() == MilliSeconds(20));
}

HIPSEC_TEST(AFullQueueDropsAllButEssentialJobs)
{
    Device device(1, 2);
    int drops = 0;
    uint32_t longest = 0;
    Connect<>(device.cpu, "Drop", [&] { ++drops; });
    Connect<uint32_t, uint32_t>(device.cpu, "QueueLength", [&](uint32_t, uint32_t length) {
        longest = std::max(longest, length);
    });
    CHECK(device.Submit(1) && device.Submit(1) && device.Submit(1) && !device.Submit(1) &&
          device.Submit(1, 0, true));
    Simulator::Run();
    CHECK(drops == 1 && longest == 3 && device.starts.size() == 4);
}

HIPSEC_TEST(BackgroundLoadStretchesTimeButNotEnergy)
{
    Device device(1, 100, 0.75);
    device.cpu->Execute({{&Named("rsa-1024"), Operation::Sign}}, {});
    Simulator::Stop(MilliSeconds(40));
    Simulator::Run();
    CHECK(device.cpu->GetUsage().Total() == MilliSeconds(10), "half of the job is done");
    Simulator::Run();
    CHECK(Simulator::Now() == MilliSeconds(80));
    NS_TEST_ASSERT_MSG_EQ_TOL(device.cpu->GetOperationMillijoules().value_or(0),
                              0.154 * 4 * 20,
                              1e-9,
                              "current x voltage x time");
}

HIPSEC_TEST(HelpersSayWhatIsMissing)
{
    const SimulationScope scope(1, 1, nullptr);
    const NodeContainer nodes(1);
    CHECK(Contains(Thrown<InputError>([&] { HipHelper().Install(nodes); }), "DeviceProfileHelper"));
    CHECK(
        Contains(Thrown<InputError>([&] { DeviceProfileHelper("n800").Install(nodes); }), "n810"));
    DeviceProfileHelper("ideal").Install(nodes);
    CHECK(Contains(Thrown<InputError>([&] { HipHelper().Install(nodes); }), "InternetStackHelper"));
    InternetStackHelper().Install(nodes);
    CHECK(Contains(Thrown<InputError>([&] { IkeHelper().Install(nodes); }), "assign addresses"));
}

HIPSEC_TEST(AssignStreamsFixesPuzzleLuck)
{
    auto handshake = [](int64_t stream) {
        Testbed bed(Settings({}), {}, 1);
        KeyManagerHelper::AssignStreams({bed.GetNode(0), bed.GetNode(1)}, stream);
        Connect<const Address&>(bed.Manager(1), "Established", [](const Address&) {
            Simulator::Stop();
        });
        bed.Run([&] { bed.Manager(1)->Connect(bed.ResponderName()); });
        return bed.Cpus("initiator")[0]->GetUsage().Of(Operation::PuzzleAttempt);
    };
    const Time first = handshake(5);
    CHECK(first == handshake(5) && first != handshake(50));
}

} // namespace
} // namespace ns3::hipsec::test::cpu_suite
