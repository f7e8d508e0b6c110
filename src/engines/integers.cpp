#include "engines/integers.hpp"

#include <boost/multiprecision/cpp_int.hpp>
#include <iterator>
#include <map>

namespace warpdice::engines {
namespace {

// Without expression templates, which only slow the build here.
using Integer = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

Integer integer_of(const Natural& digits) {
  Integer number;
  import_bits(number, digits.rbegin(), digits.rend());
  return number;
}

Natural natural_of(const Integer& number) {
  Natural digits;
  export_bits(number, std::back_inserter(digits), 64, false);
  return digits;
}

/// 2^(2^n) - 1 is the product of the Fermat numbers 2^(2^k) + 1 for k below n. Each of those is a prime
/// times the primes listed here.
std::vector<Integer> prime_factors(unsigned bits) {
  const std::multimap<unsigned, const char*> smaller_primes{{5, "641"},
                                                            {6, "274177"},
                                                            {7, "59649589127497217"},
                                                            {8, "1238926361552897"},
                                                            {9, "2424833"},
                                                            {9, "7455602825647884208337395736200454918783366342657"},
                                                            {10, "45592577"},
                                                            {10, "6487031809"},
                                                            {10, "4659775785220018543264560743076778192897"}};
  std::vector<Integer> primes;
  for (unsigned k = 0; (1U << k) < bits; ++k) {
    Integer rest = (Integer(1) << (1U << k)) + 1;
    for (auto [listed, end] = smaller_primes.equal_range(k); listed != end; ++listed) {
      rest /= primes.emplace_back(listed->second);
    }
    primes.push_back(rest);
  }
  return primes;
}

}  // namespace

Natural modulo(const Distance& distance, const Natural& modulus) {
  const detail::ScaledDecimal& number = number_of(distance);
  const Integer divisor = integer_of(modulus);
  Integer rest = 0;
  for (const char digit : number.digits) {
    rest = (rest * 10 + (digit - '0')) % divisor;
  }
  Natural digits = natural_of(rest * powm(Integer(number.base), number.exponent, divisor) % divisor);
  digits.resize(modulus.size());
  return digits;
}

Natural successor_times(const Natural& a, const Natural& b) { return natural_of((integer_of(a) + 1) * integer_of(b)); }

bool is_below(const Distance& distance, std::uint64_t limit) {
  const detail::ScaledDecimal& number = number_of(distance);
  Integer value = 0;
  for (std::size_t k = 0; k < number.digits.size() && value < limit; ++k) {
    value = value * 10 + (number.digits[k] - '0');
  }
  for (std::uint64_t k = 0; k < number.exponent && value != 0 && value < limit; ++k) {
    value *= number.base;
  }
  return value < limit;
}

std::vector<Natural> prime_factors_of_all_ones(unsigned bits) {
  std::vector<Natural> primes;
  for (const Integer& prime : prime_factors(bits)) {
    primes.push_back(natural_of(prime));
  }
  return primes;
}

std::vector<Natural> largest_divisors_of_all_ones(unsigned bits) {
  std::vector<Natural> divisors;
  for (const Integer& prime : prime_factors(bits)) {
    divisors.push_back(natural_of(integer_of(all_ones(bits)) / prime));
  }
  return divisors;
}

}  // namespace warpdice::engines
