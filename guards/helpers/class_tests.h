/* Tests of a value's class. */

// helper: aot_class_value
AOT_INLINE mrb_value
aot_class_value(aot_state *S, int index)
{
  return mrb_obj_value(G->classes[index]);
}

// helper: aot_has_class
AOT_INLINE int
aot_has_class(mrb_value v, const struct RClass *c)
{
  return aot_is_heap(v) && mrb_basic_ptr(v)->c == c;
}

// helper: aot_real_class
/* Kernel#class. */
AOT_INLINE struct RClass *
aot_real_class(aot_state *S, mrb_value v)
{
  struct RClass *c = aot_class_to_search(S, v);
  return AOT_LIKELY(c && c->tt == MRB_TT_CLASS) ? c : mrb_class_real(c);
}

// helper: aot_is_core
#ifdef MRB_NO_BOXING
#define aot_is_core(S, v, type, kind) (mrb_type(v) == (type) && mrb_basic_ptr(v)->c == G->classes[kind])
#else
#define aot_is_core(S, v, type, kind) aot_has_class(v, G->classes[kind])
#endif

// helper: aot_is_number
/* A NaN on the heap equals itself and no other, so it has to stay the object that it is. */
#if defined(MRB_WORD_BOXING) && \
    (!defined(MRB_64BIT) || defined(MRB_WORDBOX_NO_FLOAT_TRUNCATE) || defined(MRB_WORDBOX_NO_INLINE_FLOAT))
#define aot_is_number(v) (mrb_float_p(v) && !isnan(mrb_float(v)))
#else
#define aot_is_number(v) mrb_float_p(v)
#endif

// helper: aot_is_nil
/* Without boxing, false is a nil whose Integer is 1. The lower half of that is enough to tell. */
#ifdef MRB_NO_BOXING
#define aot_is_nil(v) (mrb_type(v) == MRB_TT_FALSE && !(uint32_t)mrb_fixnum(v))
#else
#define aot_is_nil(v) mrb_nil_p(v)
#endif

// helper: aot_is_one_of
AOT_FOLDED int
aot_is_one_of(aot_state *S, mrb_value v, unsigned kinds)
{
#define AOT_WANTS(kind) (kinds >> (kind)&1)
  if (AOT_WANTS(AOT_NIL) && AOT_WANTS(AOT_FALSE)
          ? !mrb_test(v)
          : (AOT_WANTS(AOT_NIL) && aot_is_nil(v)) || (AOT_WANTS(AOT_FALSE) && mrb_false_p(v)))
    return 1;
  return (AOT_WANTS(AOT_TRUE) && mrb_true_p(v)) || (AOT_WANTS(AOT_INTEGER) && aot_is_integer(S, v)) ||
#ifndef MRB_NO_FLOAT
         (AOT_WANTS(AOT_FLOAT) && aot_is_number(v)) ||
#endif
         (AOT_WANTS(AOT_SYMBOL) && mrb_symbol_p(v)) ||
         (AOT_WANTS(AOT_STRING) && aot_is_core(S, v, MRB_TT_STRING, AOT_STRING)) ||
         (AOT_WANTS(AOT_ARRAY) && aot_is_core(S, v, MRB_TT_ARRAY, AOT_ARRAY)) ||
         (AOT_WANTS(AOT_HASH) && aot_is_core(S, v, MRB_TT_HASH, AOT_HASH)) ||
         (AOT_WANTS(AOT_RANGE) && aot_is_core(S, v, MRB_TT_RANGE, AOT_RANGE)) ||
         (AOT_WANTS(AOT_PROC) && aot_is_core(S, v, MRB_TT_PROC, AOT_PROC));
}

// helper: aot_is_among
AOT_CALLED int
aot_is_among(aot_state *S, mrb_value v, unsigned kinds)
{
  return aot_is_one_of(S, v, kinds);
}

// helper: aot_has_kind
/* `kinds` is a constant, so this folds to the few tests that it needs. AOT_OBJECT is whatever the others are not. */
AOT_FOLDED int
aot_has_kind(aot_state *S, mrb_value v, unsigned kinds)
{
  unsigned negated = kinds >> AOT_OBJECT & 1, tested = (negated ? ~kinds : kinds) & ((1u << AOT_OBJECT) - 1);
  return (int)negated != (__builtin_popcount(tested) > 4 ? aot_is_among(S, v, tested) : aot_is_one_of(S, v, tested));
}

// helper: aot_is_falsy
AOT_FOLDED int
aot_is_falsy(mrb_value v)
{
  return !mrb_test(v);
}

// helper: aot_is_array
AOT_FOLDED int
aot_is_array(aot_state *S, mrb_value v)
{
  return aot_is_core(S, v, MRB_TT_ARRAY, AOT_ARRAY);
}

// helper: aot_is
/* The C compiler would inline all of aot_has_kind before it folded that, so the usual kinds are told apart as it
 * parses. */
#define aot_is(S, v, kinds) \
  ((kinds) == 1 << AOT_INTEGER                  ? aot_is_integer(S, v) \
   : (kinds) == (1 << AOT_NIL | 1 << AOT_FALSE) ? aot_is_falsy(v) \
   : (kinds) == 1 << AOT_ARRAY                  ? aot_is_array(S, v) \
                                                : aot_has_kind(S, v, kinds))

// helper: aot_is_like
AOT_INLINE int
aot_is_like(aot_state *S, struct RClass *c, int index)
{
  return AOT_LIKELY(c == G->classes[index]) || c == AOT_PART(S, struct RClass *, alike)[index] ||
         mrbaot_conforms(S, c, index);
}

// helper: aot_is_instance
/* True for an instance of the class, or of one that finds all that native code expects of it. */
AOT_INLINE int
aot_is_instance(aot_state *S, mrb_value v, int index)
{
  return AOT_LIKELY(aot_is_heap(v)) && aot_is_like(S, mrb_basic_ptr(v)->c, index);
}

// helper: aot_is_kind_of
AOT_CALLED int
aot_is_kind_of(aot_state *S, mrb_value v, int index)
{
  return mrb_obj_is_kind_of(S->mrb, v, G->classes[index]);
}

// helper: aot_responds_to
/* VMs disagree about a method that is not public. */
AOT_CALLED int
aot_responds_to(aot_state *S, mrb_value v, mrb_sym name, mrb_sym hook, int builtin, int *responds)
{
  struct RClass *c = mrb_class(S->mrb, v);
  *responds = mrb_respond_to(S->mrb, v, name);
  if (*responds) return aot_is_public(mrb_method_search_vm(S->mrb, &c, name));
  return builtin < 0 ? !mrb_respond_to(S->mrb, v, hook) : mrbaot_holds_for(S, v, builtin);
}

// helper: aot_identical
AOT_INLINE int
aot_identical(aot_state *S, mrb_value a, mrb_value b)
{
  (void)S;
#if defined(MRB_WORD_BOXING)
  return a.w == b.w;
#elif defined(MRB_NO_BOXING)
  if (mrb_type(a) != mrb_type(b)) return 0;
  if (mrb_symbol_p(a)) return mrb_symbol(a) == mrb_symbol(b);
  return aot_is_heap(a) ? mrb_ptr(a) == mrb_ptr(b) : mrb_obj_eq(S->mrb, a, b);
#else
  return mrb_obj_eq(S->mrb, a, b);
#endif
}

// helper: aot_all_of
/* `kinds` is a constant. Its Integers are only the small ones. */
AOT_FOLDED int
aot_all_of(aot_state *S, mrb_value array, unsigned kinds)
{
  const unsigned integers = 1u << AOT_INTEGER;
  const mrb_value *element = RARRAY_PTR(array), *end = element + RARRAY_LEN(array);
#ifndef __OPTIMIZE_SIZE__
  while ((kinds & integers) && end - element >= 4 && mrb_fixnum_p(element[0]) && mrb_fixnum_p(element[1]) &&
         mrb_fixnum_p(element[2]) && mrb_fixnum_p(element[3]))
    element += 4;
#endif
  for (; element < end; element++) {
    if ((kinds & integers) && AOT_LIKELY(mrb_fixnum_p(*element))) continue;
    if (!aot_is_one_of(S, *element, kinds & ~integers)) return 0;
  }
  return 1;
}

// helper: aot_is_set_range
/* Range#initialize sets this flag, which range.c keeps to itself. */
AOT_INLINE int
aot_is_set_range(mrb_value v)
{
  return mrb_range_raw_ptr(v)->flags & 1;
}

// helper: aot_is_integer_range
AOT_INLINE int
aot_is_integer_range(mrb_value v)
{
  const struct RRange *range = mrb_range_raw_ptr(v);
  return aot_is_set_range(v) && mrb_fixnum_p(RANGE_BEG(range)) &&
         (mrb_fixnum_p(RANGE_END(range)) || mrb_nil_p(RANGE_END(range)));
}

// helper: aot_range_covers
AOT_INLINE int
aot_range_covers(mrb_value v, int64_t i)
{
  const struct RRange *range = mrb_range_raw_ptr(v);
  return mrb_fixnum(RANGE_BEG(range)) <= i && i <= mrb_fixnum(RANGE_END(range)) - !!RANGE_EXCL(range);
}
