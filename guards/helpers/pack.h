/* pack and unpack. */

// helper: aot_fits_layout
AOT_CALLED int
aot_fits_layout(aot_state *S, mrb_value array, aot_text layout)
{
  int repeats = layout.len > 0 && layout.ptr[layout.len - 1] == '*';
  mrb_int fixed = layout.len - 2 * repeats, count = repeats ? RARRAY_LEN(array) : fixed;
  if (RARRAY_LEN(array) < fixed) return 0;
  for (mrb_int i = 0; i < count; i++) {
    mrb_value v = RARRAY_PTR(array)[i];
    switch (layout.ptr[i < fixed ? i : fixed]) {
    case 'i':
      if (!mrb_integer_p(v)) return 0;
      break;
    case 'f':
      if (!mrb_integer_p(v) && !aot_is(S, v, 1u << AOT_FLOAT)) return 0;
      break;
    default:
      if (!mrb_string_p(v)) return 0;
    }
  }
  return 1;
}

// helper: aot_is_big_endian
/* `order` is a guards.ByteOrder. */
AOT_INLINE int
aot_is_big_endian(int order)
{
  enum { LITTLE, BIG, NATIVE };
  return order == BIG || (order == NATIVE && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
}

// helper: aot_unpack_integer
AOT_INLINE int64_t
aot_unpack_integer(aot_text text, int offset, int size, int order, int is_signed)
{
  int big = aot_is_big_endian(order);
  uint32_t bits = 0, sign = (uint32_t)1 << (8 * size - 1);
  for (int k = 0; k < size; k++) bits |= (uint32_t)(uint8_t)text.ptr[offset + (big ? size - 1 - k : k)] << 8 * k;
  return is_signed ? (int64_t)(bits ^ sign) - sign : (int64_t)bits;
}

// helper: aot_put_bits
AOT_INLINE void
aot_put_bits(char *bytes, uint64_t bits, int size, int order)
{
  for (int k = 0; k < size; k++, bits >>= 8) bytes[aot_is_big_endian(order) ? size - 1 - k : k] = (char)bits;
}

// helper: aot_pack_integer
AOT_CALLED void
aot_pack_integer(aot_state *S, mrb_value string, int64_t i, int size, int order)
{
  char bytes[4];
  aot_put_bits(bytes, (uint32_t)i, size, order);
  aot_format_text(S, string, aot_literal(bytes, size), 0);
}

// helper: aot_is_packable
/* True if an Array has only elements of some kinds, and few enough of them to give each `size` bytes. */
AOT_INLINE int
aot_is_packable(aot_state *S, mrb_value array, unsigned kinds, int size)
{
  int64_t length = (int64_t)RARRAY_LEN(array) * size;
  return length <= INT32_MAX / 2 && aot_is_safe_length(length) && aot_all_of(S, array, kinds);
}

// helper: aot_pack_all
/* `size` and `order` are constants. */
AOT_INLINE mrb_value
aot_pack_all(aot_state *S, mrb_value array, int size, int order)
{
  mrb_int count = RARRAY_LEN(array);
  mrb_value string = mrbaot_new_string(S->mrb, NULL, count * size);
  const mrb_value *element = RARRAY_PTR(array);
  for (char *next = RSTRING_PTR(string); count--; element++, next += size)
    aot_put_bits(next, (uint64_t)mrb_fixnum(*element), size, order);
  return string;
}

// helper: aot_pack_floats
/* As aot_pack_all, with a size of 4 or 8. Gives undef unless all elements are numbers. */
AOT_INLINE mrb_value
aot_pack_floats(aot_state *S, mrb_value array, int size, int order)
{
  if (!aot_is_packable(S, array, 1u << AOT_INTEGER | 1u << AOT_FLOAT, size)) return mrb_undef_value();
  mrb_int count = RARRAY_LEN(array);
  mrb_value string = mrbaot_new_string(S->mrb, NULL, count * size);
  const mrb_value *element = RARRAY_PTR(array);
  for (char *next = RSTRING_PTR(string); count--; element++, next += size) {
    double wide = mrb_fixnum_p(*element) ? aot_round((aot_float)mrb_fixnum(*element)) : aot_number(*element);
    float narrow = (float)wide;
    uint64_t wide_bits;
    uint32_t narrow_bits;
    __builtin_memcpy(&wide_bits, &wide, sizeof wide);
    __builtin_memcpy(&narrow_bits, &narrow, sizeof narrow);
    aot_put_bits(next, size == 4 ? narrow_bits : wide_bits, size, order);
  }
  return string;
}

// helper: aot_encoded_size
AOT_INLINE int
aot_encoded_size(mrb_int code)
{
  return code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
}

// helper: aot_pack_code_points
/* The UTF-8 of an Array of code points, or undef if it holds anything else. */
AOT_CALLED mrb_value
aot_pack_code_points(aot_state *S, mrb_value array)
{
  const mrb_value *element = RARRAY_PTR(array), *end = element + RARRAY_LEN(array);
  int64_t length = 0;
  for (const mrb_value *e = element; e < end; e++) {
    if (!aot_is_between(*e, 0, 0x10ffff)) return mrb_undef_value();
    length += aot_encoded_size(mrb_fixnum(*e));
  }
  if (length > INT32_MAX / 2 || !aot_is_safe_length(length)) return mrb_undef_value();
  mrb_value string = mrbaot_new_string(S->mrb, NULL, (mrb_int)length);
  for (char *next = RSTRING_PTR(string); element < end; element++) {
    mrb_int code = mrb_fixnum(*element);
    int size = aot_encoded_size(code);
    for (int k = size - 1; k > 0; k--, code >>= 6) next[k] = (char)(0x80 | (code & 0x3f));
    next[0] = (char)(size == 1 ? code : (0xff00 >> size) | code);
    next += size;
  }
  return string;
}
