// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-pairing.h"

#include "hipsec-pairing-groups.h"

#include "ns3/hipsec-text.h"
#include "ns3/hipsec-toml.h"

namespace ns3::hipsec
{
namespace
{

using namespace pairing;

constexpr unsigned WINDOW = 4;

template <size_t N>
class Tate : public Pairing
{
  public:
    Tate(const mpz_class& prime, const mpz_class& order, ByteView generator)
        : m_field(prime),
          m_order(order),
          m_orderDigits(SignedDigits(order, 2)),
          m_cofactorDigits(SignedDigits((prime + 1) / order, WINDOW + 1)),
          m_points(m_curve, ReadPoint(generator), ScalarBytes()),
          m_elements(m_circle, Evaluate(ReadPoint(generator), ReadPoint(generator)), ScalarBytes())
    {
    }

    const mpz_class& Order() const override
    {
        return m_order;
    }

    Bytes Compress(ByteView point) const override
    {
        const Bytes whole = Decompress(point);
        return Writer().U8(2 + (whole.back() & 1)).Put(ByteView(whole).first(BYTES)).Take();
    }

    Bytes Decompress(ByteView point) const override
    {
        return Encode(ReadPoint(point));
    }

    Bytes Add(ByteView a, ByteView b) const override
    {
        auto sum = m_curve.Start(ReadPoint(a));
        m_curve.Multiply(sum, ReadPoint(b));
        return Encode(m_curve.Finish(sum));
    }

    Bytes Times(const mpz_class& scalar, ByteView point) const override
    {
        return Encode(m_curve.Finish(
            pairing::Power(m_curve, ReadPoint(point), SignedDigits(scalar, WINDOW))));
    }

    Bytes TimesGenerator(const mpz_class& scalar) const override
    {
        return Encode(m_curve.Finish(m_points.Power(scalar)));
    }

    void CheckPoint(ByteView point) const override
    {
        if (pairing::Power(m_curve, ReadPoint(point), m_orderDigits).z != Element{})
        {
            throw Malformed("the point is outside the subgroup");
        }
    }

    Bytes Pair(ByteView a, ByteView b) const override
    {
        return Encode(Evaluate(ReadPoint(a), ReadPoint(b)));
    }

    Bytes Product(ByteView a, ByteView b) const override
    {
        Complex product = ReadElement(a);
        m_circle.Multiply(product, ReadElement(b));
        return Encode(product);
    }

    Bytes Power(ByteView element, const mpz_class& exponent) const override
    {
        return Encode(
            pairing::Power(m_circle, ReadElement(element), SignedDigits(exponent, WINDOW)));
    }

    Bytes PowerOfGenerator(const mpz_class& exponent) const override
    {
        return Encode(m_elements.Power(exponent));
    }

    void CheckElement(ByteView element) const override
    {
        const Complex value = ReadElement(element);
        if (value == m_circle.Identity() ||
            pairing::Power(m_circle, value, m_orderDigits) != m_circle.Identity())
        {
            throw Malformed("the element is outside the subgroup");
        }
    }

  private:
    using Element = Field<N>::Element;
    using Point = Curve<N>::Value;
    using Complex = Circle<N>::Value;
    static constexpr size_t BYTES = Field<N>::BYTES;

    size_t ScalarBytes() const
    {
        return mpz_sizeinbase(m_order.get_mpz_t(), 256);
    }

    Bytes Encode(const auto& pair) const
    {
        const auto& [first, second] = pair;
        return Concat({m_field.Encode(first), m_field.Encode(second)});
    }

    Point ReadPoint(ByteView bytes) const
    {
        Point point{};
        if (bytes.size() == 2 * BYTES)
        {
            point = {m_field.Decode(bytes.first(BYTES)), m_field.Decode(bytes.last(BYTES))};
        }
        else if (bytes.size() == 1 + BYTES && (bytes[0] | 1) == 3)
        {
            point.x = m_field.Decode(bytes.last(BYTES));
            point.y = m_field.Root(m_curve.RightSide(point.x));
            point = ((m_field.Encode(point.y).back() ^ bytes[0]) & 1) == 0 ? point
                                                                           : m_curve.Inverse(point);
        }
        if (point.y == Element{} || m_field.Square(point.y) != m_curve.RightSide(point.x))
        {
            throw Malformed("not a point of the curve");
        }
        return point;
    }

    Complex ReadElement(ByteView bytes) const
    {
        Reader in(bytes);
        const Complex value{m_field.Decode(in.Get(BYTES)), m_field.Decode(in.Get(BYTES))};
        if (in.Left() > 0 || m_circle.Norm(value) != m_field.One())
        {
            throw Malformed("not an element of the group");
        }
        return value;
    }

    /// Miller's algorithm. Factors in F_q, such as vertical lines, vanish in the final power.
    Complex Evaluate(const Point& p, const Point& q) const
    {
        const Field<N>& f = m_field;
        auto t = m_curve.Start(p);
        Complex value = m_circle.Identity();
        for (size_t i = 1; i < m_orderDigits.size(); ++i)
        {
            value = {f.Multiply(f.Add(value.a, value.b), f.Subtract(value.a, value.b)),
                     f.Twice(f.Multiply(value.a, value.b))};
            const Element x = t.x;
            const auto [slope, zz, twiceYy] = m_curve.Square(t);
            m_circle.Multiply(
                value,
                {f.Subtract(f.Multiply(slope, f.Add(f.Multiply(zz, q.x), x)), twiceYy),
                 f.Multiply(f.Multiply(t.z, zz), q.y)});
            if (m_orderDigits[i] == 0)
            {
                continue;
            }
            const Point step = m_orderDigits[i] > 0 ? p : m_curve.Inverse(p);
            const bool wasFinite = t.z != Element{};
            const Element rise = m_curve.Chord(t, step);
            if (i + 1 < m_orderDigits.size())
            {
                m_circle.Multiply(
                    value,
                    {f.Subtract(f.Multiply(rise, f.Add(q.x, step.x)), f.Multiply(step.y, t.z)),
                     f.Multiply(t.z, q.y)});
            }
            // The last step must be the first to reach infinity, and by a vertical line.
            else if (!wasFinite || t.z != Element{} || rise == Element{})
            {
                throw Malformed("the point is outside the subgroup");
            }
        }
        // To the power q - 1, which is the conjugate over the value, and then (q + 1) / r.
        const Element scale = f.Invert(m_circle.Norm(value));
        value = m_circle.Inverse(value);
        m_circle.Multiply(value, {f.Multiply(value.a, scale), f.Multiply(value.b, scale)});
        return pairing::Power(m_circle, value, m_cofactorDigits);
    }

    Field<N> m_field;
    Curve<N> m_curve{m_field};
    Circle<N> m_circle{m_field};
    mpz_class m_order;
    std::vector<int> m_orderDigits;
    std::vector<int> m_cofactorDigits;
    PowerTable<Curve<N>> m_points;
    PowerTable<Circle<N>> m_elements;
};

template <size_t BITS>
const Pairing&
Load()
{
    static const TomlTable table = TomlTable::Embedded("pairings.toml").Table(Text(BITS));
    static const Tate<BITS / GMP_NUMB_BITS> tate(ToNumber(FromHex(table.String("q"))),
                                                 ToNumber(FromHex(table.String("r"))),
                                                 FromHex(table.String("generator")));
    return tate;
}

} // namespace

const Pairing&
Pairing::Of(const Algorithm& algorithm)
{
    switch (algorithm.certificateless ? algorithm.bits : 0)
    {
    case 512:
        return Load<512>();
    case 1024:
        return Load<1024>();
    case 1536:
        return Load<1536>();
    default:
        throw std::invalid_argument(algorithm.name + " has no pairing");
    }
}

} // namespace ns3::hipsec
