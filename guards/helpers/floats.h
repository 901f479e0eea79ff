/* Floats. Each result is rounded as the VM's boxing would round it. */

// helper: aot_opaque
AOT_INLINE aot_float
aot_opaque(aot_float x)
{
  __asm__("" : "+m"(x));
  return x;
}

// helper: aot_round
AOT_INLINE aot_float
aot_round(aot_float x)
{
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || \
    defined(__NO_SIGNED_ZEROS__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error fast math would change Float results: end the flags for this file with -fno-fast-math -ffp-contract=off -fno-lto
#endif
#if defined(MRB_WORD_BOXING) && defined(AOT_TRUNCATES_FLOATS) && !defined(MRB_WORDBOX_NO_FLOAT_TRUNCATE) && \
    (defined(MRB_64BIT) != defined(MRB_USE_FLOAT32))
  union {
    aot_float number;
    uintptr_t bits;
  } u = {x};
  u.bits &= ~(uintptr_t)3;
  return u.number;
#elif defined(__FP_FAST_FMA) || (defined(__FP_FAST_FMAF) && defined(MRB_USE_FLOAT32)) || __FLT_EVAL_METHOD__ == 2 || \
    defined(__aarch64__)
  return aot_opaque(x); /* or the C compiler would fuse it with the next operation, or keep extra bits */
#else
  return x;
#endif
}

// helper: aot_inlines_floats
/* The inline form of word boxing, where it rotates: exponents from 768 up are kept, the rest is on the heap. */
#if defined(MRB_WORD_BOXING) && defined(MRB_64BIT) && !defined(MRB_USE_FLOAT32) && \
    !defined(MRB_WORDBOX_NO_FLOAT_TRUNCATE) && !defined(MRB_WORDBOX_NO_INLINE_FLOAT)
#define aot_inlines_floats(x) 1
#define AOT_INLINE_FLOATS
#define AOT_FLOAT_BIAS ((uint64_t)(768 - 1024) << 52)
enum { AOT_LAST_SPECIAL_FLOAT = 0x12 };
#else
#define aot_inlines_floats(x) 0
#endif

// helper: aot_number
AOT_INLINE aot_float
aot_number(mrb_value v)
{
  (void)aot_inlines_floats(v);
#if defined(AOT_INLINE_FLOATS) && defined(AOT_TRUNCATES_FLOATS)
  union {
    uint64_t bits;
    double number;
  } u = {v.w & ~(uint64_t)3};
  return u.number;
#elif defined(AOT_INLINE_FLOATS) && defined(AOT_ROTATES_FLOATS)
  if (AOT_RARE((v.w & 3) != 2 || v.w <= AOT_LAST_SPECIAL_FLOAT)) return mrb_float(v);
  union {
    uint64_t bits;
    double number;
  } u = {(v.w >> 3 | v.w << 61) + AOT_FLOAT_BIAS};
  return u.number;
#else
  return mrb_float(v);
#endif
}

// helper: aot_box_number
AOT_INLINE mrb_value
aot_box_number(aot_state *S, aot_float x)
{
  (void)aot_inlines_floats(x);
#ifdef AOT_INLINE_FLOATS
  union {
    double number;
    uint64_t bits;
  } u = {x};
  mrb_value v;
#ifdef AOT_TRUNCATES_FLOATS
  v.w = (u.bits & ~(uint64_t)3) | 2;
  return v;
#else
  u.bits -= AOT_FLOAT_BIAS;
  v.w = u.bits << 3 | u.bits >> 61;
  if (AOT_LIKELY((v.w & 3) == 2 && v.w > AOT_LAST_SPECIAL_FLOAT)) return v;
#endif
#endif
#ifdef MRB_WORD_BOXING
  return aot_settled(S, mrb_float_value(S->mrb, x));
#else
  return mrb_float_value(S->mrb, x);
#endif
}

// helper: aot_floats_hold
/* Whether the three helpers above agree with this VM. */
static int
aot_floats_hold(mrb_state *mrb)
{
  const aot_float samples[] = {(aot_float)0.1, (aot_float)-3.3, 0, 2, (aot_float)1e30, (aot_float)-1e-30};
  aot_state state;
  state.mrb = mrb;
  state.arena = mrb_gc_arena_save(mrb);
  int ok = 1;
  for (size_t i = 0; i < sizeof samples / sizeof *samples; i++) {
    aot_float x = aot_opaque(samples[i]), kept = mrb_float(mrb_float_value(mrb, x));
    ok = ok && aot_round(x) == kept && aot_number(mrb_float_value(mrb, x)) == kept &&
         mrb_float(aot_box_number(&state, x)) == kept;
  }
  mrb_gc_arena_restore(mrb, state.arena);
  return ok;
}

// helper: aot_is_inline_number
/* True if boxing is sure to need no object. */
AOT_INLINE int
aot_is_inline_number(aot_float x)
{
  (void)aot_inlines_floats(x);
#if !defined(MRB_WORD_BOXING) || (defined(AOT_INLINE_FLOATS) && defined(AOT_TRUNCATES_FLOATS))
  return (void)x, 1;
#elif defined(AOT_INLINE_FLOATS)
  return fabs(x) > 1e-60 && fabs(x) < 1e60;
#else
  return (void)x, 0;
#endif
}

// helper: aot_quotient
/* The VM's own answer for a zero divisor. */
AOT_INLINE aot_float
aot_quotient(aot_float x, aot_float y)
{
  if (AOT_LIKELY(y != 0)) return x / y;
  return x == 0 ? (aot_float)NAN : x * (signbit(y) ? -1 : 1) * (aot_float)INFINITY;
}

// helper: aot_is_whole_enough
/* True if every VM makes an inline Integer of it. */
AOT_INLINE int
aot_is_whole_enough(aot_float x)
{
  const aot_float limit = MRB_FIXNUM_MAX > INT32_MAX ? (aot_float)4e15 : (aot_float)1e9;
  return x > -limit && x < limit;
}

// helper: aot_floor
AOT_INLINE int64_t
aot_floor(aot_float x)
{
  int64_t whole = (int64_t)x;
  return whole - ((aot_float)whole > x);
}

// helper: aot_integer_beside
/* Rounding keeps the order of two numbers unless it makes them equal. An infinity then stands for the Integer. */
AOT_INLINE aot_float
aot_integer_beside(int64_t i, aot_float other)
{
  aot_float rounded = (aot_float)i;
  if (AOT_LIKELY(rounded != other)) return rounded;
  if (rounded >= -(aot_float)INT64_MIN || i < (int64_t)rounded) return -(aot_float)INFINITY;
  return i > (int64_t)rounded ? (aot_float)INFINITY : rounded;
}
