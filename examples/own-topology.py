"""Our helpers beside ns-3's own, from Python: an N810 pings a server's HIT across a router.

./hipsec install cppyy
./hipsec python examples/own-topology.py
"""

from hipsec import cpp

ns = cpp.load("point-to-point", "internet-apps")

nodes = ns.NodeContainer(3)
phone, router, server = (nodes.Get(index) for index in range(3))
ns.InternetStackHelper().Install(nodes)
link = ns.PointToPointHelper()
link.SetDeviceAttribute("DataRate", ns.StringValue("2Mbps"))
link.SetChannelAttribute("Delay", ns.StringValue("10ms"))
addresses = ns.Ipv4AddressHelper(ns.Ipv4Address("10.0.0.0"), ns.Ipv4Mask("/24"))
for end in (phone, server):
    addresses.Assign(link.Install(end, router))
    addresses.NewNetwork()
ns.Ipv4GlobalRoutingHelper.PopulateRoutingTables()

ns.DeviceProfileHelper("n810").Install(phone)
ns.DeviceProfileHelper("xeon-e5440").Install(server)
hip = ns.HipHelper()
hip.SetAttribute("Identity", ns.StringValue("ecdsa-256"))
ends = ns.NodeContainer(phone)
ends.Add(server)
hits = hip.Install(ends)

ping = ns.PingHelper(hits.GetAddress(1).ConvertTo())
ping.SetAttribute("Count", ns.UintegerValue(3))
ping.Install(phone)


def report():
    cpu = phone.GetObject[ns.DeviceCpu]()
    print(f"the phone's operations took {cpu.GetOperationMillijoules().value():.1f} mJ")


ns.At(ns.Seconds(9), report)
ns.Simulator.Stop(ns.Seconds(10))
ns.Simulator.Run()
ns.Simulator.Destroy()
