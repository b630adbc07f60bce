// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-token.h"

#include "hipsec-signature-id.h"

namespace ns3::hipsec::token
{
namespace
{

constexpr size_t DATE_BYTES = 8;

Bytes
Signed(ByteView date, ByteView serial)
{
    return Concat({AsBytes("hipsec token"), date, serial});
}

} // namespace

Bytes
Make(Meter& meter, const KeyPair& issuer, ByteView serial, int64_t notAfter)
{
    const Bytes date = Writer().U64(notAfter).Take();
    const SignatureForm form = SignatureId::Of(*issuer.publicKey.algorithm).form;
    return Concat({date, meter.Sign(issuer, form, Signed(date, serial))});
}

bool
IsValid(Meter& meter, ByteView token, const PublicKey& issuer, ByteView serial, int64_t date)
{
    return token.size() > DATE_BYTES && std::cmp_less(date, Reader(token).U64()) &&
           SignatureId::Of(*issuer.algorithm)
               .Verifies(meter,
                         issuer,
                         Signed(token.first(DATE_BYTES), serial),
                         token.subspan(DATE_BYTES));
}

} // namespace ns3::hipsec::token
