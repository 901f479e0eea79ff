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
AOT_INLINE aot_text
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

// helper: aot_ascii_run
/* The length of the run of ASCII that the text starts with. */
AOT_CALLED mrb_int
aot_ascii_run(aot_text text)
{
  size_t i = 0, length = (size_t)text.len;
  for (uintptr_t word; i + sizeof word <= length; i += sizeof word) {
    __builtin_memcpy(&word, text.ptr + i, sizeof word);
    if (word & (UINTPTR_MAX / 0xff * 0x80)) break;
  }
  while (i < length && (uint8_t)text.ptr[i] < 0x80) i++;
  return (mrb_int)i;
}

// helper: aot_char_size
/* The length of the valid UTF-8 character at p, or 0. VMs disagree about anything else. */
AOT_INLINE int
aot_char_size(const uint8_t *p, const uint8_t *end)
{
  if (p[0] < 0x80) return 1;
  int size = p[0] < 0xc2 ? 0 : p[0] < 0xe0 ? 2 : p[0] < 0xf0 ? 3 : p[0] < 0xf5 ? 4 : 0;
  if (size == 0 || size > end - p) return 0;
  for (int i = 1; i < size; i++) {
    if ((p[i] & 0xc0) != 0x80) return 0;
  }
  if (p[1] < (p[0] == 0xe0   ? 0xa0
              : p[0] == 0xf0 ? 0x90
                             : 0) ||
      p[1] > (p[0] == 0xed   ? 0x9f
              : p[0] == 0xf4 ? 0x8f
                             : 0xff))
    return 0;
  return size;
}

// helper: aot_count_chars
/* The number of characters, or -1 if the text is not valid. */
AOT_CALLED mrb_int
aot_count_chars(aot_text text)
{
  mrb_int count = aot_ascii_run(text);
  const uint8_t *p = (const uint8_t *)text.ptr + count, *end = (const uint8_t *)text.ptr + text.len;
  for (int size; p < end; p += size, count++) {
    if (!(size = aot_char_size(p, end))) return -1;
  }
  return count;
}

// helper: aot_is_ascii
/* Where strings are UTF-8, this marks an ASCII one as the VM would. */
AOT_CALLED int
aot_is_ascii(mrb_value string)
{
  aot_text text = aot_text_of(string);
  if (aot_ascii_run(text) != text.len) return 0;
  aot_str_set_narrow(mrb_str_ptr(string));
  return 1;
}

// helper: aot_is_narrow
/* True if a character index is a byte index. */
AOT_INLINE int
aot_is_narrow(mrb_value string)
{
  return AOT_LIKELY(aot_str_is_narrow(mrb_str_ptr(string))) || aot_is_ascii(string);
}

// helper: aot_is_sliceable
/* True if every VM's character functions take the string without complaint. */
AOT_INLINE int
aot_is_sliceable(mrb_value string)
{
  return aot_is_narrow(string) || aot_count_chars(aot_text_of(string)) >= 0;
}

// helper: aot_aim_cursor
#ifdef MRB_UTF8_STRING
/* Points the cursor at a string that is not ASCII. Gives 0 if it is ASCII after all. */
AOT_CALLED int
aot_aim_cursor(aot_state *S, mrb_value string)
{
  const struct RString *s = mrb_str_ptr(string);
  if (S->cursor.string == s) return 1;
  if (aot_is_ascii(string)) return 0;
  *S->window = string;
  S->cursor.string = s;
  S->cursor.chars = S->cursor.bytes = S->cursor.all_chars = S->cursor.all_bytes = 0;
  return 1;
}
#endif

// helper: aot_wide_size
/* The size of a string that is not marked ASCII, or -1. Appending is the only change that keeps the cursor. */
AOT_CALLED int64_t
aot_wide_size(aot_state *S, mrb_value string)
{
  aot_text text = aot_text_of(string);
#ifdef MRB_UTF8_STRING
  if (aot_str_is_binary(mrb_str_ptr(string))) return -1;
  if (!aot_aim_cursor(S, string)) return text.len;
  if (S->cursor.all_bytes != text.len) {
    mrb_int more = aot_count_chars(aot_literal(text.ptr + S->cursor.all_bytes, text.len - S->cursor.all_bytes));
    if (more < 0) return -1;
    S->cursor.all_chars += more;
    S->cursor.all_bytes = text.len;
  }
  return S->cursor.all_chars;
#else
  (void)S;
  return text.len;
#endif
}

// helper: aot_size_or_unknown
AOT_INLINE int64_t
aot_size_or_unknown(aot_state *S, struct RString *s)
{
  return AOT_LIKELY(aot_str_is_narrow(s)) ? RSTR_LEN(s) : aot_wide_size(S, mrb_obj_value(s));
}

// helper: aot_string_size
AOT_INLINE int
aot_string_size(aot_state *S, mrb_value string, int64_t *size)
{
  return (*size = aot_size_or_unknown(S, mrb_str_ptr(string))) >= 0;
}

// helper: aot_wide_char_at
/* The character at an index, AOT_NO_CHAR, or -2 where the VM must look. */
AOT_CALLED int32_t
aot_wide_char_at(aot_state *S, mrb_value string, int64_t i)
{
  enum { UNKNOWN = -2 };
  aot_text text = aot_text_of(string);
  if (aot_str_is_binary(mrb_str_ptr(string))) return UNKNOWN;
#ifdef MRB_UTF8_STRING
  if (!aot_str_is_narrow(mrb_str_ptr(string)) && aot_aim_cursor(S, string)) {
    if (i < 0) {
      int64_t size = aot_wide_size(S, string);
      if (size < 0) return UNKNOWN;
      if ((i += size) < 0) return AOT_NO_CHAR;
    }
    const uint8_t *start = (const uint8_t *)text.ptr, *end = start + text.len, *p = start + S->cursor.bytes;
    mrb_int at = S->cursor.chars;
    for (; at > i; at--) {
      while ((*--p & 0xc0) == 0x80) {
      }
    }
    for (int size; p < end; p += size, at++) {
      if (!(size = aot_char_size(p, end))) return UNKNOWN;
      if (at < i) continue;
      S->cursor.chars = at;
      S->cursor.bytes = (mrb_int)(p - start);
      uint32_t c = 0;
      while (size--) c = c << 8 | *p++;
      return (int32_t)c;
    }
    return AOT_NO_CHAR;
  }
#endif
  (void)S;
  int64_t byte = aot_byte_at(text, i);
  return byte == AOT_NO_INTEGER ? AOT_NO_CHAR : (int32_t)byte;
}

// helper: aot_char_or_unknown
AOT_INLINE int32_t
aot_char_or_unknown(aot_state *S, struct RString *s, int64_t i)
{
  mrb_value string = mrb_obj_value(s);
  aot_text text = aot_text_of(string);
  if (AOT_LIKELY(aot_str_is_plain(s) && (uint64_t)i < (uint64_t)text.len)) return (uint8_t)text.ptr[(size_t)i];
  return aot_wide_char_at(S, string, i);
}

// helper: aot_is_char
#ifdef MRB_UTF8_STRING
#define aot_is_char(c) ((uint32_t)(c) != (uint32_t)-2 && ((uint32_t)(c)-0x80 >= 0x80))
#else
#define aot_is_char(c) ((c) != -2)
#endif

// helper: aot_char_at
AOT_INLINE int
aot_char_at(aot_state *S, mrb_value string, int64_t i, int32_t *c)
{
  *c = aot_char_or_unknown(S, mrb_str_ptr(string), i);
  return AOT_LIKELY((uint32_t)*c < 0x80) || aot_is_char(*c);
}

// helper: aot_ends_character
/* Some VMs match only whole characters. Where neither end of a pattern can be inside one, all agree. */
AOT_INLINE int
aot_ends_character(aot_text pattern)
{
  return !AOT_UTF8 || pattern.len == 0 || (uint8_t)pattern.ptr[pattern.len - 1] < 0x80 || aot_count_chars(pattern) >= 0;
}

// helper: aot_starts_character
AOT_INLINE int
aot_starts_character(aot_text pattern)
{
  return !AOT_UTF8 || pattern.len == 0 || ((uint8_t)pattern.ptr[0] < 0x80 && aot_count_chars(pattern) >= 0);
}

// helper: aot_starts_with
AOT_INLINE int
aot_starts_with(aot_text text, aot_text start)
{
  return text.len >= start.len && aot_text_equal(aot_literal(text.ptr, start.len), start);
}

// helper: aot_ends_with
AOT_INLINE int
aot_ends_with(aot_text text, aot_text end)
{
  return text.len >= end.len && aot_text_equal(aot_literal(text.ptr + text.len - end.len, end.len), end);
}

// helper: aot_is_searchable
AOT_INLINE int
aot_is_searchable(aot_text text, aot_text pattern)
{
  if (!AOT_UTF8 || (pattern.len == 1 && (uint8_t)pattern.ptr[0] < 0x80)) return 1;
  return aot_ascii_run(pattern) == pattern.len || (aot_count_chars(pattern) >= 0 && aot_count_chars(text) >= 0);
}

// helper: aot_search
AOT_CALLED mrb_int
aot_search(aot_text text, aot_text pattern, mrb_int from)
{
  if (text.len - from < pattern.len) return -1;
  if (pattern.len == 0) return from;
  const char *last = text.ptr + text.len - pattern.len;
  for (const char *p = text.ptr + from;
       p <= last && (p = (const char *)memchr(p, pattern.ptr[0], (size_t)(last - p) + 1)); p++) {
    if (pattern.len == 1 || memcmp(p, pattern.ptr, (size_t)pattern.len) == 0) return (mrb_int)(p - text.ptr);
  }
  return -1;
}

// helper: aot_string_index
AOT_CALLED int
aot_string_index(mrb_value string, aot_text pattern, int64_t from, int64_t *index)
{
  aot_text text = aot_text_of(string);
  int narrow = aot_is_narrow(string);
  if (!narrow && (from != 0 || aot_str_is_binary(mrb_str_ptr(string)) || aot_count_chars(text) < 0)) return 0;
  if (from < 0 || from > text.len || !aot_is_searchable(text, pattern)) return 0;
  mrb_int found = aot_search(text, pattern, (mrb_int)from);
  *index = found < 0 ? AOT_NO_INTEGER : narrow ? found : aot_count_chars(aot_literal(text.ptr, found));
  return 1;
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
  return text.len < 0xffff && (!AOT_UTF8 || aot_count_chars(text) >= 0);
}

// helper: aot_plain_equal
/* `==` where the receiver's is a builtin that is not Float's. Gives 0 if the VM must compare numbers. */
AOT_CALLED int
aot_plain_equal(aot_state *S, mrb_value a, mrb_value b, int *equal)
{
  if (mrb_string_p(a)) return *equal = mrb_string_p(b) && aot_text_equal(aot_text_of(a), aot_text_of(b)), 1;
  if (aot_is_integer(S, a) && aot_is_integer(S, b)) return *equal = aot_integer(S, a) == aot_integer(S, b), 1;
  if (aot_is_integer(S, a) && aot_is(S, b, 1u << AOT_OBJECT | 1u << AOT_FLOAT)) return 0;
  return *equal = aot_identical(S, a, b), 1;
}
