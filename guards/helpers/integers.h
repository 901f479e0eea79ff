/* Integers. A checked operation gives true where the VM must do it instead. */

// helper: aot_fits
/* True if native code may hold the Integer. */
AOT_INLINE int
aot_fits(int64_t i)
{
#if defined(AOT_FIXNUMS_ONLY)
  return i >= MRB_FIXNUM_MIN && i <= MRB_FIXNUM_MAX;
#elif defined(AOT_WIDE_INTEGERS)
  return i != INT64_MIN;
#else
  return i == (mrb_int)i;
#endif
}

// helper: aot_is_small
/* True if the VM would not hold it in a Bignum. */
AOT_INLINE int
aot_is_small(int64_t i)
{
#if defined(AOT_WIDE_INTEGERS) && !defined(AOT_FIXNUMS_ONLY)
  return i == (mrb_int)i;
#else
  (void)i;
  return 1;
#endif
}

// helper: aot_is_odd_pair
/* VMs disagree about the bits and the division of negative Bignums. */
AOT_INLINE int
aot_is_odd_pair(int64_t a, int64_t b)
{
  return !(aot_is_small(a) && aot_is_small(b)) && (a < 0 || b < 0);
}

// helper: aot_is_wide
#if defined(AOT_WIDE_INTEGERS) && !defined(AOT_FIXNUMS_ONLY)
AOT_CALLED int
aot_is_wide(mrb_state *mrb, mrb_value bignum)
{
  mrb_float size = mrb_bint_as_float(mrb, bignum);
  if (size < 0) size = -size;
  return size > 2147483648.0 && size < 9e18;
}
#endif

// helper: aot_is_integer
AOT_INLINE int
aot_is_integer(aot_state *S, mrb_value v)
{
  (void)S;
#if defined(AOT_FIXNUMS_ONLY)
  return mrb_fixnum_p(v);
#elif defined(AOT_WIDE_INTEGERS)
  return AOT_LIKELY(mrb_fixnum_p(v)) || mrb_integer_p(v) || (mrb_bigint_p(v) && aot_is_wide(S->mrb, v));
#else
  return AOT_LIKELY(mrb_fixnum_p(v)) || mrb_integer_p(v);
#endif
}

// helper: aot_integer
AOT_INLINE int64_t
aot_integer(aot_state *S, mrb_value v)
{
  (void)S;
#if defined(AOT_FIXNUMS_ONLY) || defined(MRB_NO_BOXING) && !defined(AOT_WIDE_INTEGERS)
  return mrb_fixnum(v);
#else
  if (AOT_LIKELY(mrb_fixnum_p(v))) return mrb_fixnum(v);
#ifdef AOT_WIDE_INTEGERS
  if (mrb_bigint_p(v)) return mrb_bint_as_int64(S->mrb, v);
#endif
  return mrb_integer(v);
#endif
}

// helper: aot_is_inline_integer
#if defined(AOT_FIXNUMS_ONLY) || (defined(MRB_NO_BOXING) && defined(MRB_INT64))
#define aot_is_inline_integer(i) 1
#else
#define aot_is_inline_integer(i) (MRB_FIXNUM_MIN <= (i) && (i) <= MRB_FIXNUM_MAX)
#endif

// helper: aot_box_integer
AOT_INLINE mrb_value
aot_box_integer(aot_state *S, int64_t i)
{
  if (AOT_RARE(!aot_is_inline_integer(i))) return aot_settled(S, mrbaot_box_integer(S->mrb, i));
  return mrb_fixnum_value((mrb_int)i);
}

// helper: aot_overflows
/* gcc spends four more instructions on the flag of a 64-bit overflow. */
#if defined(__thumb2__) && defined(__GCC_ASM_FLAG_OUTPUTS__)
#define aot_overflows(builtin, low, high, a, b, r) \
  __extension__({ \
    uint32_t lower, upper; \
    int overflows; \
    if (__builtin_constant_p(a) && __builtin_constant_p(b)) \
      overflows = builtin(a, b, r); \
    else { \
      __asm__(low " %0, %3, %5\n" high " %1, %4, %6" \
              : "=&r"(lower), "=r"(upper), "=@ccvs"(overflows) \
              : "r"((uint32_t)a), "r"((uint32_t)(a >> 32)), "rI"((uint32_t)b), "rI"((uint32_t)(b >> 32))); \
      *r = (int64_t)((uint64_t)upper << 32 | lower); \
    } \
    overflows; \
  })
#else
#define aot_overflows(builtin, low, high, a, b, r) builtin(a, b, r)
#endif

// helper: aot_add
AOT_FOLDED int
aot_add(int64_t a, int64_t b, int64_t *r)
{
#if defined(AOT_FIXNUMS_ONLY) && defined(MRB_WORD_BOXING)
  return !aot_fits(*r = a + b);
#else
  return aot_overflows(__builtin_add_overflow, "adds", "adcs", a, b, r) || !aot_fits(*r);
#endif
}

// helper: aot_sub
AOT_FOLDED int
aot_sub(int64_t a, int64_t b, int64_t *r)
{
#if defined(AOT_FIXNUMS_ONLY) && defined(MRB_WORD_BOXING)
  return !aot_fits(*r = a - b);
#else
  return aot_overflows(__builtin_sub_overflow, "subs", "sbcs", a, b, r) || !aot_fits(*r);
#endif
}

// helper: aot_long_mul
#if UINTPTR_MAX == UINT32_MAX
AOT_CALLED int
aot_long_mul(int64_t a, int64_t b, int64_t *r)
{
  return __builtin_mul_overflow(a, b, r);
}
#endif

// helper: aot_mul
AOT_INLINE int
aot_mul(int64_t a, int64_t b, int64_t *r)
{
#if UINTPTR_MAX == UINT32_MAX
  int64_t product = (int64_t)(int32_t)a * (int32_t)b;
  if (AOT_RARE(a != (int32_t)a || b != (int32_t)b)) {
    int64_t long_product;
    if (aot_long_mul(a, b, &long_product)) return 1;
    product = long_product;
  }
  return !aot_fits(*r = product);
#else
  return __builtin_mul_overflow(a, b, r) || !aot_fits(*r);
#endif
}

// helper: aot_divides_short
/* A 32-bit processor divides 32 bits itself, and calls a library for 64. */
AOT_INLINE int
aot_divides_short(int64_t a, int64_t b)
{
  return sizeof(void *) == 4 && AOT_LIKELY(((uint64_t)a | (uint64_t)b) >> 32 == 0);
}

// helper: aot_div
AOT_INLINE int
aot_div(int64_t a, int64_t b, int64_t *r)
{
  if (b == 0 || b == -1 || aot_is_odd_pair(a, b)) return 1;
  if (aot_divides_short(a, b))
    *r = (uint32_t)a / (uint32_t)b;
  else if (AOT_LIKELY((a | b) >= 0))
    *r = (int64_t)((uint64_t)a / (uint64_t)b);
  else
    *r = a / b - ((a ^ b) < 0 && a % b != 0);
  return 0;
}

// helper: aot_mod
AOT_INLINE int
aot_mod(int64_t a, int64_t b, int64_t *r)
{
  if (b == 0 || b == -1 || aot_is_odd_pair(a, b)) return 1;
  if (aot_divides_short(a, b))
    *r = (uint32_t)a % (uint32_t)b;
  else if (AOT_LIKELY((a | b) >= 0))
    *r = (int64_t)((uint64_t)a % (uint64_t)b);
  else
    *r = a % b + ((a ^ b) < 0 && a % b != 0 ? b : 0);
  return 0;
}

// helper: aot_may_wrap
/* True if the low bits of a * b + c decide what the mask leaves. A negative Bignum is the VM's. */
AOT_INLINE int
aot_may_wrap(int64_t a, int64_t b, int64_t c, int64_t mask)
{
  int64_t whole;
  if (AOT_LIKELY((a | b | c | mask) >= 0)) return 1;
  return !aot_mul(a, b, &whole) && !aot_add(whole, c, &whole) && !aot_is_odd_pair(whole, mask);
}

// helper: aot_long_product_modulo
/* No operand is negative, and m is not 0. */
AOT_CALLED uint64_t
aot_long_product_modulo(uint64_t a, uint64_t b, uint64_t c, uint64_t m)
{
  if ((m & (m - 1)) == 0) return (a * b + c) & (m - 1);
#ifdef __SIZEOF_INT128__
  return (uint64_t)((__extension__(unsigned __int128) a * b + c) % m);
#else
  uint64_t sum = c % m;
  for (a %= m; b; b >>= 1, a = a + a >= m ? a + a - m : a + a) {
    if (b & 1) sum = sum + a >= m ? sum + a - m : sum + a;
  }
  return sum;
#endif
}

// helper: aot_product_modulo
AOT_INLINE int
aot_product_modulo(int64_t a, int64_t b, int64_t c, int64_t m, int64_t *r)
{
  int64_t whole;
  if (AOT_LIKELY(!aot_mul(a, b, &whole) && !aot_add(whole, c, &whole))) return aot_mod(whole, m, r);
  if ((a | b | c) < 0 || m <= 0) return 1;
  *r = (int64_t)aot_long_product_modulo((uint64_t)a, (uint64_t)b, (uint64_t)c, (uint64_t)m);
  return 0;
}

// helper: aot_shift_left
AOT_INLINE int
aot_shift_left(int64_t a, int64_t by, int64_t *r)
{
  if ((uint64_t)by > 62) return 1;
  *r = (int64_t)((uint64_t)a << by);
  return *r >> by != a || !aot_fits(*r) || (a < 0 && !aot_is_small(*r));
}

// helper: aot_shift_right
/* VMs differ from the last bit of an mrb_int on. */
AOT_INLINE int
aot_shift_right(int64_t a, int64_t by, int64_t *r)
{
  if ((uint64_t)by > (aot_is_small(a) ? MRB_INT_BIT - 2 : 62) || (a < 0 && !aot_is_small(a))) return 1;
  *r = a >> by;
  return 0;
}

// helper: aot_power
AOT_CALLED int
aot_power(int64_t base, int64_t exponent, int64_t *r)
{
  if (exponent < 0) return 1;
  for (*r = 1;; exponent >>= 1) {
    if ((exponent & 1) && (aot_mul(*r, base, r) || !aot_is_small(*r))) return 1;
    if (exponent <= 1) return 0;
    if (aot_mul(base, base, &base) || !aot_is_small(base)) return 1;
  }
}

// helper: aot_order
AOT_INLINE int
aot_order(int64_t a, int64_t b)
{
  return (a > b) - (a < b);
}

// helper: aot_is_exact_float
/* Some VMs compare Integers as Floats, of which boxing may drop two bits. */
AOT_INLINE int
aot_is_exact_float(int64_t i)
{
  const int64_t limit = (int64_t)1 << (sizeof(aot_float) == 4 ? 22 : 51);
  return i >= -limit && i <= limit;
}

// helper: aot_is_between
AOT_INLINE int
aot_is_between(mrb_value v, mrb_int low, mrb_int high)
{
  return mrb_fixnum_p(v) && mrb_fixnum(v) >= low && mrb_fixnum(v) <= high;
}

// helper: aot_is_radix
AOT_INLINE int
aot_is_radix(mrb_value n, mrb_value radix)
{
  return mrb_fixnum_p(n) && aot_is_between(radix, 2, 36);
}

// helper: aot_is_index
AOT_INLINE int
aot_is_index(int64_t i, mrb_int size)
{
  return i >= -(int64_t)size && i < size;
}
