/* format, pack and unpack. */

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
    aot_format_text(S, string, aot_literal("-", 1), 1);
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

// helper: aot_fits_layout
AOT_CALLED int
aot_fits_layout(aot_state *S, mrb_value array, aot_text layout)
{
  int repeats = layout.len > 0 && layout.ptr[layout.len - 1] == '*';
  mrb_int fixed = layout.len - 2 * repeats, count = repeats ? RARRAY_LEN(array) : fixed;
  if (RARRAY_LEN(array) < fixed || count > 0xffff) return 0;
  for (mrb_int i = 0; i < count; i++) {
    mrb_value v = RARRAY_PTR(array)[i];
    switch (layout.ptr[i < fixed ? i : fixed]) {
    case 'i':
      if (!mrb_integer_p(v)) return 0;
      break;
    case 'u':
      if (!aot_is_between(v, 0, 0xd7ff) && !aot_is_between(v, 0xe000, 0x10ffff)) return 0;
      break;
    case 'f':
      if (!mrb_integer_p(v) && !aot_is(S, v, 1u << AOT_FLOAT)) return 0;
      break;
    default:
      if (!mrb_string_p(v) || RSTRING_LEN(v) > 0xffff) return 0;
    }
  }
  return 1;
}

// helper: aot_unpack_integer
AOT_INLINE int64_t
aot_unpack_integer(aot_text text, int offset, int size, int order, int is_signed)
{
  enum { LITTLE, BIG, NATIVE };
  int big = order == BIG || (order == NATIVE && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
  uint32_t bits = 0, sign = (uint32_t)1 << (8 * size - 1);
  for (int k = 0; k < size; k++) bits |= (uint32_t)(uint8_t)text.ptr[offset + (big ? size - 1 - k : k)] << 8 * k;
  return is_signed ? (int64_t)(bits ^ sign) - sign : (int64_t)bits;
}

// helper: aot_pack_integer
AOT_CALLED void
aot_pack_integer(aot_state *S, mrb_value string, int64_t i, int size)
{
  char bytes[4];
  int count = size < 0 ? -size : size;
  for (int k = 0; k < count; k++) bytes[size < 0 ? count - 1 - k : k] = (char)((uint64_t)i >> 8 * k);
  aot_format_text(S, string, aot_literal(bytes, count), 0);
}

// helper: aot_pack_bytes
AOT_CALLED mrb_value
aot_pack_bytes(aot_state *S, mrb_value array)
{
  mrb_int count = RARRAY_LEN(array);
  mrb_value string = mrbaot_new_string(S->mrb, NULL, count);
  const mrb_value *element = RARRAY_PTR(array);
  for (char *byte = RSTRING_PTR(string); count--; element++) *byte++ = (char)mrb_fixnum(*element);
  return string;
}
