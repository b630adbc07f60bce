// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_MODEL_PROVIDER_H
#define HIPSEC_MODEL_PROVIDER_H

#include "hipsec-provider.h"

namespace ns3::hipsec
{

/**
 * Stand-in bytes of exactly the right size. They fail on a wrong key or a changed message as
 * real ones would, but anyone could forge them.
 */
class ModelProvider : public Provider
{
  public:
    explicit ModelProvider(std::unique_ptr<RandomSource> random);

    void SetRandom(std::unique_ptr<RandomSource> random) override;
    bool Supports(const Algorithm& algorithm) const override;
    unsigned MaxPuzzleDifficulty() const override;
    KeyPair GenerateKeyPair(const Algorithm& algorithm, ByteView identity) override;
    MasterKey Setup(const Algorithm& algorithm) override;
    Bytes ExtractPartialKey(const MasterKey& master, const PublicKey& key) override;
    bool SetPartialKey(KeyPair& key, ByteView centre, ByteView partialKey) override;
    Bytes PublicValue(const Algorithm& group, ByteView secret) override;
    std::optional<std::pair<Bytes, Bytes>> Encapsulate(const Algorithm& group,
                                                       ByteView publicValue) override;
    std::optional<Bytes> Agree(const Algorithm& group,
                               ByteView secret,
                               ByteView peerValue) override;
    PuzzleResult Solve(const Puzzle& puzzle, uint64_t maxAttempts) override;
    bool Check(const Puzzle& puzzle, ByteView solution) override;

  protected:
    Bytes SignRaw(const KeyPair& key, const SignatureForm& form, ByteView message) override;
    bool VerifyRaw(const PublicKey& key,
                   const SignatureForm& form,
                   ByteView message,
                   ByteView signature) override;

  private:
    static Bytes Signature(const PublicKey& key,
                           ByteView partialKey,
                           const SignatureForm& form,
                           ByteView message);

    /// Apart from the other draws, so that runs differing only in algorithms have the same luck.
    SeededRandom m_luck;
};

} // namespace ns3::hipsec

#endif // HIPSEC_MODEL_PROVIDER_H
