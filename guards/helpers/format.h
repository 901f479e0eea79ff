/* format and sprintf. */

// helper: aot_builtin_of_many
/* The frame has room for only a few arguments. More go in one Array, as the VM passes a splat. */
AOT_CALLED mrb_value
aot_builtin_of_many(aot_state *S, mrb_func_t function, mrb_value self, int argc, const mrb_value *argv)
{
  if (argc <= 5) return aot_builtin(S, function, self, argc, argv);
  mrb_value list = mrb_ary_new_from_values(S->mrb, argc, argv);
  mrb_callinfo *ci = S->mrb->c->ci;
  ci->n = AOT_PACKED;
  ci->nk = 0;
  ci->stack[0] = self;
  ci->stack[1] = list;
  ci->stack[2] = mrb_nil_value();
  return function(S->mrb, self);
}

// helper: aot_reserve
/* Makes room in the result of format or pack. The VM starts that at a fixed capacity, and trims it if it grew long. */
AOT_INLINE void
aot_reserve(aot_state *S, mrb_value string, mrb_int more)
{
  enum { FIRST_CAPACITY = 119 };
  struct RString *s = mrb_str_ptr(string);
  if (AOT_LIKELY(aot_has_room(string, more)) || !aot_may_grow(s, more)) return;
  mrb_int length = RSTR_LEN(s) + more;
  aot_fit_buffer(S, s, length > FIRST_CAPACITY ? length : (mrb_int)FIRST_CAPACITY);
}

// helper: aot_format_text
AOT_CALLED void
aot_format_text(aot_state *S, mrb_value string, aot_text text, int ascii)
{
  aot_reserve(S, string, text.len);
  aot_append(S, string, text, ascii);
}

// helper: aot_format_char
/* For a separator, which is ASCII. */
AOT_CALLED void
aot_format_char(aot_state *S, mrb_value string, int32_t c)
{
  aot_reserve(S, string, 1);
  aot_append_char(S, mrb_ptr(string), c);
}

// helper: aot_format_padded
AOT_CALLED void
aot_format_padded(aot_state *S, mrb_value string, aot_text text, int ascii, int width, char pad)
{
  mrb_int padding = (width < 0 ? -width : width) - text.len;
  aot_reserve(S, string, text.len + (padding > 0 ? padding : 0));
  if (width < 0) aot_append(S, string, text, ascii);
  for (; padding > 0; padding--) aot_append_char(S, mrb_ptr(string), pad);
  if (width >= 0) aot_append(S, string, text, ascii);
}

// helper: aot_format_integer
AOT_CALLED void
aot_format_integer(aot_state *S, mrb_value string, int64_t i, int radix, int width, char pad)
{
  char digits[64], *first = digits + sizeof digits;
  aot_text text;
  if (radix == 10)
    text = aot_integer_text(i, digits);
  else {
    int shift = radix == 2 ? 1 : radix == 8 ? 3 : 4;
    do *--first = (radix < 0 ? "0123456789ABCDEF" : "0123456789abcdef")[i & ((1 << shift) - 1)];
    while (i >>= shift);
    text = aot_literal(first, (mrb_int)(digits + sizeof digits - first));
  }
  if (i < 0 && pad == '0' && width > 0) {
    aot_format_char(S, string, '-');
    text.ptr++, text.len--, width--;
  }
  aot_format_padded(S, string, text, 1, width, pad);
}

// helper: aot_is_formattable
/* VMs differ on how a binary String marks the result. */
AOT_INLINE int
aot_is_formattable(mrb_value v)
{
  return mrb_string_p(v) ? !aot_str_is_binary(mrb_str_ptr(v)) : mrb_fixnum_p(v) || mrb_symbol_p(v);
}

// helper: aot_format_value
/* The width counts bytes. */
AOT_CALLED void
aot_format_value(aot_state *S, mrb_value string, mrb_value v, int width)
{
  char digits[20];
  aot_text text;
  int ascii;
  if (mrb_string_p(v)) {
    text = aot_text_of(v);
    ascii = aot_str_is_ascii(mrb_str_ptr(v));
  }
  else {
    text = mrb_fixnum_p(v) ? aot_integer_text(mrb_fixnum(v), digits) : aot_symbol_text(S, v);
    ascii = !AOT_UTF8 || aot_ascii_run(text) == text.len;
  }
  aot_format_padded(S, string, text, ascii, width, ' ');
}
