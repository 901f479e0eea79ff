/* Letting go of objects that native code no longer needs. */

// helper: aot_is_worth_reusing
/* A scratch String that has grown long is let go like any other. Refilling it would save little. */
AOT_INLINE int
aot_is_worth_reusing(mrb_value scratch)
{
  enum { LONGEST = 256 };
  return mrb_string_p(scratch) && RSTRING_CAPA(scratch) <= LONGEST;
}

// helper: aot_release_if_large
AOT_CALLED void
aot_release_if_large(mrb_value *scratch)
{
  if (!aot_is_worth_reusing(*scratch)) aot_release(scratch);
}

// helper: aot_release_argument
/* Hands an argument over to the method's function, once the entry can no longer decline. */
AOT_INLINE void
aot_release_argument(aot_state *S, mrb_value *argument)
{
  aot_release(argument);
  if (argument < S->run.window) return;
  /* It was a copy, and so are all the others. The frame keeps its block. */
  for (int i = 1; i < S->passed - 1; i++) aot_release(S->run.frame + i);
}

// helper: aot_release_registers
AOT_CALLED void
aot_release_registers(aot_state *S, int first, uint32_t bits)
{
  for (mrb_value *slot = S->run.frame + first; bits; slot++, bits >>= 1) {
    if (bits & 1) aot_release(slot);
  }
}
