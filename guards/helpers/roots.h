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
  if (argument < S->window) return;
  /* It was a copy, and so are all the others. The frame keeps its block. */
  for (int below = 2; below < S->passed; below++) aot_release(S->window - below);
}

// helper: aot_release_registers
AOT_CALLED void
aot_release_registers(aot_state *S, int first, uint32_t bits)
{
  for (mrb_value *slot = S->root->stack + first; bits; slot++, bits >>= 1) {
    if (bits & 1) aot_release(slot);
  }
}
