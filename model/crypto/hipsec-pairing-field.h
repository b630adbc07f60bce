// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_PAIRING_FIELD_H
#define HIPSEC_PAIRING_FIELD_H

#include "ns3/hipsec-bytes.h"

#include <algorithm>
#include <array>
#include <gmpxx.h>

/// The arithmetic under the pairing. Its running time depends on the values.
namespace ns3::hipsec::pairing
{

inline mpz_class
ToNumber(ByteView bytes)
{
    mpz_class number;
    mpz_import(number.get_mpz_t(), bytes.size(), 1, 1, 0, 0, bytes.data());
    return number;
}

/// The number must fit.
inline Bytes
ToBytes(const mpz_class& number, size_t width)
{
    Bytes bytes(width);
    const size_t length = (mpz_sizeinbase(number.get_mpz_t(), 2) + 7) / 8;
    mpz_export(&bytes.at(width - length), nullptr, 1, 1, 0, 0, number.get_mpz_t());
    return bytes;
}

/// F_q for a prime of N limbs that is 3 mod 4, in Montgomery form.
template <size_t N>
class Field
{
  public:
    using Element = std::array<mp_limb_t, N>;
    static constexpr size_t BYTES = N * sizeof(mp_limb_t);

    explicit Field(const mpz_class& prime)
        : m_prime(prime),
          m_limbs(Limbs(prime)),
          m_rootExponent((prime + 1) / 4)
    {
        const mpz_class base = mpz_class(1) << GMP_NUMB_BITS;
        mpz_class inverse;
        mpz_invert(inverse.get_mpz_t(), prime.get_mpz_t(), base.get_mpz_t());
        m_factor = -mpz_getlimbn(inverse.get_mpz_t(), 0);
        const mpz_class radix = mpz_class(1) << (8 * BYTES);
        m_one = Limbs(radix % prime);
        m_radix2 = Limbs(radix * radix % prime);
        m_radix3 = Multiply(m_radix2, m_radix2);
    }

    const Element& One() const
    {
        return m_one;
    }

    /// Throws Malformed unless it is below the prime.
    Element Decode(ByteView bytes) const
    {
        const mpz_class number = ToNumber(bytes);
        if (number >= m_prime)
        {
            throw Malformed("not an element of the field");
        }
        return Multiply(Limbs(number), m_radix2);
    }

    Bytes Encode(const Element& a) const
    {
        return ToBytes(Number(Multiply(a, Element{1})), BYTES);
    }

    Element Add(const Element& a, const Element& b) const
    {
        Element sum;
        ReduceOnce(sum, mpn_add_n(sum.data(), a.data(), b.data(), N));
        return sum;
    }

    Element Twice(const Element& a) const
    {
        return Add(a, a);
    }

    Element Subtract(const Element& a, const Element& b) const
    {
        Element difference;
        if (mpn_sub_n(difference.data(), a.data(), b.data(), N) != 0)
        {
            mpn_add_n(difference.data(), difference.data(), m_limbs.data(), N);
        }
        return difference;
    }

    Element Negate(const Element& a) const
    {
        return Subtract({}, a);
    }

    Element Multiply(const Element& a, const Element& b) const
    {
        Wide product;
        mpn_mul_n(product.data(), a.data(), b.data(), N);
        return Reduce(product);
    }

    Element Square(const Element& a) const
    {
        Wide product;
        mpn_sqr(product.data(), a.data(), N);
        return Reduce(product);
    }

    /// Of anything but zero.
    Element Invert(const Element& a) const
    {
        mpz_class inverse = Number(a);
        mpz_invert(inverse.get_mpz_t(), inverse.get_mpz_t(), m_prime.get_mpz_t());
        return Multiply(Limbs(inverse), m_radix3);
    }

    /// A square root, if there is one.
    Element Root(const Element& a) const
    {
        mpz_class root = Number(Multiply(a, Element{1}));
        mpz_powm(root.get_mpz_t(),
                 root.get_mpz_t(),
                 m_rootExponent.get_mpz_t(),
                 m_prime.get_mpz_t());
        return Multiply(Limbs(root), m_radix2);
    }

  private:
    using Wide = std::array<mp_limb_t, 2 * N>;

    static Element Limbs(const mpz_class& number)
    {
        Element limbs{};
        std::copy_n(mpz_limbs_read(number.get_mpz_t()),
                    mpz_size(number.get_mpz_t()),
                    limbs.begin());
        return limbs;
    }

    static mpz_class Number(const Element& limbs)
    {
        mpz_class number;
        mpz_import(number.get_mpz_t(), N, -1, sizeof(mp_limb_t), 0, 0, limbs.data());
        return number;
    }

    void ReduceOnce(Element& a, mp_limb_t carry) const
    {
        if (carry != 0 || mpn_cmp(a.data(), m_limbs.data(), N) >= 0)
        {
            mpn_sub_n(a.data(), a.data(), m_limbs.data(), N);
        }
    }

    /// Each step clears a low limb, whose place then keeps the step's carry.
    Element Reduce(Wide& t) const
    {
        for (size_t i = 0; i < N; ++i)
        {
            t[i] = mpn_addmul_1(&t[i], m_limbs.data(), N, t[i] * m_factor);
        }
        Element result;
        ReduceOnce(result, mpn_add_n(result.data(), &t[N], t.data(), N));
        return result;
    }

    mpz_class m_prime;
    Element m_limbs;
    mpz_class m_rootExponent;
    mp_limb_t m_factor; ///< minus the inverse of the prime's lowest limb
    Element m_one;
    Element m_radix2;
    Element m_radix3;
};

} // namespace ns3::hipsec::pairing

#endif // HIPSEC_PAIRING_FIELD_H
