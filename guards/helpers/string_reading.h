/* Reading strings. */

// helper: aot_text
typedef struct {
  const char *ptr;
  mrb_ssize len;
} aot_text;

// helper: aot_literal
AOT_INLINE aot_text
aot_literal(const char *ptr, mrb_int len)
{
  aot_text text = {ptr, (mrb_ssize)len};
  return text;
}

// helper: aot_text_of
AOT_FOLDED aot_text
aot_text_of(mrb_value string)
{
  const struct RString *s = mrb_str_ptr(string);
  return RSTR_EMBED_P(s) ? aot_literal(RSTR_EMBED_PTR(s), RSTR_EMBED_LEN(s))
                         : aot_literal(s->as.heap.ptr, s->as.heap.len);
}

// helper: aot_symbol_text
AOT_INLINE aot_text
aot_symbol_text(aot_state *S, mrb_value symbol)
{
  mrb_int length;
  const char *name = mrb_sym_name_len(S->mrb, mrb_symbol(symbol), &length);
  return aot_literal(name, length);
}

// helper: aot_char_text
/* `bytes` has room for four. */
AOT_INLINE aot_text
aot_char_text(int32_t c, char *bytes)
{
  int first = 3;
  uint32_t rest = (uint32_t)c;
  for (bytes[first] = (char)rest; AOT_RARE(rest >>= 8);) bytes[--first] = (char)rest;
  return aot_literal(bytes + first, 4 - first);
}

// helper: aot_decode_char
AOT_CALLED int64_t
aot_decode_char(int32_t c)
{
  uint32_t bytes = (uint32_t)c;
  if (bytes <= 0xff) return bytes;
  uint32_t lead = bytes > 0xffffff ? 0x07000000 : bytes > 0xffff ? 0x0f0000 : 0x1f00;
  bytes &= lead | (0x3f3f3f & ((lead & -lead) - 1));
  return (bytes & 0x3f) | (bytes >> 2 & 0xfc0) | (bytes >> 4 & 0x3f000) | (bytes >> 6 & 0x1c0000);
}

// helper: aot_text_equal
AOT_INLINE int
aot_text_equal(aot_text a, aot_text b)
{
  return a.len == b.len &&
         (a.len == 0 || (a.ptr[0] == b.ptr[0] && (a.len == 1 || memcmp(a.ptr, b.ptr, (size_t)a.len) == 0)));
}

// helper: aot_text_compare
AOT_CALLED int64_t
aot_text_compare(aot_text a, aot_text b)
{
  int order = memcmp(a.ptr, b.ptr, (size_t)(a.len < b.len ? a.len : b.len));
  return order ? (order > 0) - (order < 0) : (a.len > b.len) - (a.len < b.len);
}

// helper: aot_byte_at
AOT_INLINE int64_t
aot_byte_at(aot_text text, int64_t i)
{
  if (AOT_RARE((uint64_t)i >= (uint64_t)text.len) && (i >= 0 || (i += text.len) < 0)) return AOT_NO_INTEGER;
  return (uint8_t)text.ptr[(size_t)i];
}

// helper: aot_text_from
AOT_INLINE aot_text
aot_text_from(aot_text text, mrb_int offset)
{
  return aot_literal(text.ptr + offset, text.len - offset);
}

// helper: aot_lend
/* Makes a String on the C stack, for a function of the VM that only reads it. */
AOT_INLINE mrb_value
aot_lend(aot_state *S, struct RString *loan, aot_text text)
{
  memset(loan, 0, sizeof *loan);
  loan->c = G->classes[AOT_STRING];
  loan->tt = MRB_TT_STRING;
  loan->flags = MRB_STR_NOFREE;
  loan->as.heap.ptr = (char *)text.ptr;
  loan->as.heap.len = (mrb_ssize)text.len;
  return mrb_obj_value(loan);
}

// helper: aot_has_few_digits
/* True if reading it as an Integer cannot overflow or meet a NUL. */
AOT_INLINE int
aot_has_few_digits(mrb_value string, int radix)
{
  aot_text text = aot_text_of(string);
  return text.len < (MRB_INT_BIT - 2) * 3 / (radix > 10 ? 12 : 10) + 1 && !memchr(text.ptr, 0, (size_t)text.len);
}

// helper: aot_can_intern
AOT_INLINE int
aot_can_intern(aot_state *S, aot_text text)
{
  (void)S;
#if defined(MRB_SYMBOL_MAX) && MRB_SYMBOL_MAX > 0
  /* The VM would now collect symbols, and does not see those in C variables. */
  if (S->mrb->dynamic_sym_count >= MRB_SYMBOL_MAX) return 0;
#endif
  return text.len < 0xffff;
}

// helper: aot_plain_equal
/* `==` where the receiver's is a builtin that is not Float's. Gives 0 if the VM must compare numbers. */
AOT_CALLED int
aot_plain_equal(aot_state *S, mrb_value a, mrb_value b, int *equal)
{
  if (mrb_string_p(a)) return *equal = mrb_string_p(b) && aot_text_equal(aot_text_of(a), aot_text_of(b)), 1;
  if (aot_is_integer(S, a) && aot_is_integer(S, b)) return *equal = aot_integer(S, a) == aot_integer(S, b), 1;
  if (aot_is_integer(S, a) && !mrb_object_p(b) && aot_is(S, b, 1u << AOT_OBJECT | 1u << AOT_FLOAT)) return 0;
  return *equal = aot_identical(S, a, b), 1;
}
