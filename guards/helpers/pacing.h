/* When the GC runs. It goes by a count of objects, and native code makes none of bytecode's temporaries. Between two
   collections there would then be more objects that own a buffer, so a buffer counts as the objects that would fill it.
 */

// helper: aot_lower
AOT_INLINE void
aot_lower(size_t *threshold, size_t weight)
{
  *threshold = *threshold > weight ? *threshold - weight : 0;
}

// helper: aot_weigh
/* Collections take time, which native code must have saved: making an object pays for a little weight, and the laps
   that it has run pay for the rest. */
AOT_INLINE void
aot_weigh(aot_state *S, size_t bytes)
{
  enum { PAID_BY_OBJECT = 2, PAID_BY_LAP = 2 };
  size_t weight = (bytes + sizeof(struct RString) / 2) / sizeof(struct RString);
  if (weight > PAID_BY_OBJECT) {
    size_t laps = (weight - PAID_BY_OBJECT) / PAID_BY_LAP;
    if (laps > S->laps) laps = S->laps;
    S->laps -= (uint32_t)laps;
    weight = PAID_BY_OBJECT + laps * PAID_BY_LAP;
#ifdef AOT_OLD_THRESHOLD
    /* A buffer that is still growing survives the collection that it brings on, and is old from then on. A few of those
       outweigh all that bytecode keeps. */
    aot_lower(&S->mrb->gc.AOT_OLD_THRESHOLD, laps * PAID_BY_LAP);
#endif
  }
#if defined(AOT_COUNTS_GC_DEBT)
  S->mrb->gc.gc_debt += (mrb_int)weight;
#elif defined(AOT_HAS_GC_THRESHOLD)
  aot_lower(&S->mrb->gc.threshold, weight);
#endif
}

// helper: aot_weigh_any
/* For a size that is not a constant. */
AOT_CALLED void
aot_weigh_any(aot_state *S, size_t bytes)
{
  aot_weigh(S, bytes);
}

// helper: aot_string_buffer aot_array_buffer aot_hash_buffer
/* The bytes that an object has from the allocator. A Hash's index and spare entries are taken to add a half. */
#define aot_string_buffer(s) (!RSTR_EMBED_P(s) && aot_str_owns_buffer(s) ? (size_t)(s)->as.heap.aux.capa : 0)
#define aot_array_buffer(a) (ARY_EMBED_P(a) || ARY_SHARED_P(a) ? 0 : (size_t)(a)->as.heap.aux.capa * sizeof(mrb_value))
#define aot_hash_buffer(entries) ((size_t)(entries)*3 * sizeof(mrb_value))

// helper: aot_buffer_of
AOT_INLINE size_t
aot_buffer_of(const struct RBasic *o)
{
  if (o->tt == MRB_TT_STRING) return aot_string_buffer((const struct RString *)o);
  if (o->tt == MRB_TT_ARRAY) return aot_array_buffer((const struct RArray *)o);
  return o->tt == MRB_TT_HASH ? aot_hash_buffer(((const struct RHash *)o)->size) : 0;
}

// helper: aot_weigh_growth
AOT_INLINE void
aot_weigh_growth(aot_state *S, size_t before, size_t after)
{
  if (after > before) aot_weigh_any(S, after - before);
}

// helper: aot_edit
/* Calls a core method that may make its receiver grow, by aot_builtin or aot_attempt. */
AOT_CALLED mrb_value
aot_edit(__typeof__(aot_builtin) *call, aot_state *S, mrb_func_t function, mrb_value self, int argc,
         const mrb_value *argv)
{
  size_t before = aot_buffer_of(mrb_basic_ptr(self));
  mrb_value result = call(S, function, self, argc, argv);
  aot_weigh_growth(S, before, aot_buffer_of(mrb_basic_ptr(self)));
  return result;
}

// helper: aot_weigh_and_settle
/* As aot_settle, after an operation whose new objects may be of any size. */
AOT_CALLED void
aot_weigh_and_settle(aot_state *S)
{
  enum { MOST_WEIGHED = 8 }; /* any more are the pieces of a collection, and count for themselves */
  const mrb_gc *gc = &S->mrb->gc;
  int end = gc->arena_idx - S->arena < MOST_WEIGHED ? gc->arena_idx : S->arena + MOST_WEIGHED;
  size_t bytes = 0;
  for (int i = S->arena; i < end; i++) bytes += aot_buffer_of(gc->arena[i]);
  if (bytes) aot_weigh(S, bytes);
  aot_settle(S);
}
