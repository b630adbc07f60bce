// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_PAIRING_GROUPS_H
#define HIPSEC_PAIRING_GROUPS_H

#include "hipsec-pairing-field.h"

/// The pairing's two groups, and powers in either. Both are written as products here.
namespace ns3::hipsec::pairing
{

/// The points of y^2 = x^3 + x.
template <size_t N>
struct Curve
{
    using Element = Field<N>::Element;

    /// Affine, so never the point at infinity.
    struct Value
    {
        Element x;
        Element y;
    };

    /// Jacobian: (x / z^2, y / z^3), and infinity if z is zero.
    struct Running
    {
        Element x;
        Element y;
        Element z;
    };

    /// What Miller's algorithm reuses of a doubling. The slope is over the new z.
    struct Tangent
    {
        Element slope;
        Element zz;
        Element twiceYy;
    };

    Running Identity() const
    {
        return {};
    }

    Running Start(const Value& p) const
    {
        return {p.x, p.y, f.One()};
    }

    Value Inverse(const Value& p) const
    {
        return {p.x, f.Negate(p.y)};
    }

    Element RightSide(const Element& x) const
    {
        return f.Multiply(x, f.Add(f.Square(x), f.One()));
    }

    Tangent Square(Running& t) const
    {
        const Element xx = f.Square(t.x);
        const Element zz = f.Square(t.z);
        const Element twiceYy = f.Twice(f.Square(t.y));
        const Element slope = f.Add(f.Add(f.Twice(xx), xx), f.Square(zz));
        const Element s = f.Twice(f.Multiply(t.x, twiceYy));
        t.z = f.Twice(f.Multiply(t.y, t.z));
        t.x = f.Subtract(f.Square(slope), f.Twice(s));
        t.y = f.Subtract(f.Multiply(slope, f.Subtract(s, t.x)), f.Twice(f.Square(twiceYy)));
        return {slope, zz, twiceYy};
    }

    /// Returns the slope, over the new z. If t is infinity, p or its inverse, z becomes zero.
    Element Chord(Running& t, const Value& p) const
    {
        const Element zz = f.Square(t.z);
        const Element run = f.Subtract(f.Multiply(p.x, zz), t.x);
        const Element rise = f.Subtract(f.Multiply(p.y, f.Multiply(zz, t.z)), t.y);
        const Element run2 = f.Square(run);
        const Element run3 = f.Multiply(run2, run);
        const Element v = f.Multiply(t.x, run2);
        t.x = f.Subtract(f.Subtract(f.Square(rise), run3), f.Twice(v));
        t.y = f.Subtract(f.Multiply(rise, f.Subtract(v, t.x)), f.Multiply(t.y, run3));
        t.z = f.Multiply(t.z, run);
        return rise;
    }

    void Multiply(Running& t, const Value& p) const
    {
        if (t.z == Element{})
        {
            t = Start(p);
        }
        else if (Chord(t, p) == Element{} && t.z == Element{})
        {
            t = Start(p);
            Square(t);
        }
    }

    Value Finish(const Running& t) const
    {
        if (t.z == Element{})
        {
            throw Malformed("the point at infinity");
        }
        const Element inverse = f.Invert(t.z);
        const Element inverse2 = f.Square(inverse);
        return {f.Multiply(t.x, inverse2), f.Multiply(t.y, f.Multiply(inverse2, inverse))};
    }

    const Field<N>& f;
};

/// The a + bi of F_q^2 whose norm is 1. Multiply and Inverse, the conjugate, take any others too.
template <size_t N>
struct Circle
{
    using Element = Field<N>::Element;

    struct Value
    {
        Element a;
        Element b;

        bool operator==(const Value&) const = default;
    };

    using Running = Value;

    Value Identity() const
    {
        return {f.One(), {}};
    }

    Value Inverse(const Value& v) const
    {
        return {v.a, f.Negate(v.b)};
    }

    Element Norm(const Value& v) const
    {
        return f.Add(f.Square(v.a), f.Square(v.b));
    }

    void Square(Value& v) const
    {
        v = {f.Subtract(f.Twice(f.Square(v.a)), f.One()),
             f.Subtract(f.Square(f.Add(v.a, v.b)), f.One())};
    }

    void Multiply(Value& v, const Value& w) const
    {
        const Element aa = f.Multiply(v.a, w.a);
        const Element bb = f.Multiply(v.b, w.b);
        v = {f.Subtract(aa, bb),
             f.Subtract(f.Multiply(f.Add(v.a, v.b), f.Add(w.a, w.b)), f.Add(aa, bb))};
    }

    Value Finish(const Value& v) const
    {
        return v;
    }

    const Field<N>& f;
};

/// The non-adjacent form, highest digit first: each is zero, or odd and below 2^(width - 1) in
/// size.
inline std::vector<int>
SignedDigits(mpz_class number, unsigned width)
{
    std::vector<int> digits;
    const int modulus = 1 << width;
    for (; number > 0; number >>= 1)
    {
        int digit = 0;
        if (mpz_odd_p(number.get_mpz_t()))
        {
            digit = static_cast<int>(mpz_fdiv_ui(number.get_mpz_t(), modulus));
            digit -= digit > modulus / 2 ? modulus : 0;
            number -= digit;
        }
        digits.push_back(digit);
    }
    std::ranges::reverse(digits);
    return digits;
}

template <typename Group>
Group::Running
Power(const Group& group, const typename Group::Value& base, const std::vector<int>& digits)
{
    std::vector<typename Group::Value> odd{base};
    auto running = group.Identity();
    for (int digit : digits)
    {
        const size_t index = std::abs(digit) / 2;
        while (odd.size() <= index)
        {
            auto next = group.Identity();
            for (const auto& factor : {odd.back(), base, base})
            {
                group.Multiply(next, factor);
            }
            odd.push_back(group.Finish(next));
        }
        group.Square(running);
        if (digit != 0)
        {
            group.Multiply(running, digit > 0 ? odd[index] : group.Inverse(odd[index]));
        }
    }
    return running;
}

/// A fixed base's power for every value of every hexadecimal digit, so that nothing is squared.
template <typename Group>
class PowerTable
{
  public:
    PowerTable(const Group& group, Group::Value base, size_t exponentBytes)
        : m_group(group),
          m_rows(2 * exponentBytes)
    {
        for (auto& row : m_rows)
        {
            auto running = group.Identity();
            for (auto& entry : row)
            {
                group.Multiply(running, base);
                entry = group.Finish(running);
            }
            base = row.back();
        }
    }

    Group::Running Power(const mpz_class& exponent) const
    {
        const Bytes bytes = ToBytes(exponent, m_rows.size() / 2);
        auto running = m_group.Identity();
        for (size_t i = 0; i < m_rows.size(); ++i)
        {
            const unsigned digit = (bytes[bytes.size() - 1 - (i / 2)] >> (4 * (i % 2))) & 0x0f;
            if (digit != 0)
            {
                m_group.Multiply(running, m_rows[i][digit - 1]);
            }
        }
        return running;
    }

  private:
    const Group& m_group;
    std::vector<std::array<typename Group::Value, 16>> m_rows;
};

} // namespace ns3::hipsec::pairing

#endif // HIPSEC_PAIRING_GROUPS_H
