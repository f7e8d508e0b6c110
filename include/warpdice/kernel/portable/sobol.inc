// Sobol coordinates, from digits in a word of the precision's size. The digits are reversed: the first is bit 0.
// So carries run from leading digits to later ones, and f32 has the first 32 digits of f64.

/// Owen's nested scrambling (1995) as a hash, after Laine and Karras (2011) and Burley (2020): whether a digit flips
/// depends on the digits before it alone. A random sum and a random odd factor already give any two points exactly
/// the joint distribution of Owen's scrambling, and so its variance. The other steps break up their linearity.
WARPDICE_FORMULA ScalarWord scrambled_digits(ScalarWord digits, ScalarWord shift, ScalarWord factor, ScalarWord twist) {
  digits ^= digits * (ScalarWord)0x9E3779B97F4A7C16UL;
  digits = digits * (factor | 1U) + shift;
  digits ^= digits * (twist << 1);
  digits += twist >> 1 << 1;
  return digits ^ (digits * (ScalarWord)0xD1342543DE82EF96UL);
}

/// In [0, 1), from digits in their usual order.
WARPDICE_FORMULA Real unit_of_digits(Word digits) {
  // f64 can spare its last digit for a far cheaper conversion.
  return kWordBits == 32 ? to_unit(digits) : sub(as_real((digits >> (kWordBits - kMantissaBits)) | kOneBits), real(1));
}

/// The middle of the digits' cell: never 0 or 1.
WARPDICE_FORMULA Real open_unit_of_digits(Word digits) {
  return sub(as_real((digits >> (kWordBits - kMantissaBits)) | kOneBits), broadcast(1 - kHalfEpsilon));
}
