/* Sizes and characters by index. The state has a cursor into the last String beyond ASCII that was indexed. */

// helper: aot_aim_cursor
#ifdef MRB_UTF8_STRING
/* Points the cursor at a string that is not ASCII. Gives 0 if it is ASCII after all. */
AOT_CALLED int
aot_aim_cursor(aot_state *S, mrb_value string)
{
  const struct RString *s = mrb_str_ptr(string);
  /* The cursor does not keep its string alive. A collection, after which another string may have that address,
     sets the unused part of the stack to nil, and so this slot. */
  mrb_value *witness = S->mrb->c->stend - 1;
  if (S->cursor.string == s && !mrb_nil_p(*witness)) return 1;
  if (aot_is_ascii(string)) return 0;
  *witness = mrb_true_value();
  S->cursor.string = s;
  S->cursor.chars = S->cursor.bytes = S->cursor.all_chars = S->cursor.all_bytes = 0;
  return 1;
}
#endif

// helper: aot_drop_cursor
AOT_INLINE void
aot_drop_cursor(aot_state *S)
{
  (void)S;
#ifdef MRB_UTF8_STRING
  S->cursor.string = NULL;
#endif
}

// helper: aot_wide_size
/* The size of a string that is not marked ASCII, or -1. Appending is the only change that keeps the cursor. */
AOT_CALLED int64_t
aot_wide_size(aot_state *S, mrb_value string)
{
  aot_text text = aot_text_of(string);
#ifdef MRB_UTF8_STRING
  struct RString *s = mrb_str_ptr(string);
  if (aot_str_is_binary(s)) return aot_tracks_validity() ? text.len : -1; /* the others count its characters */
  if (!aot_aim_cursor(S, string)) return text.len;
  if (S->cursor.all_bytes != text.len) {
    aot_text rest = aot_text_from(text, S->cursor.all_bytes);
    mrb_int more = aot_is_marked_valid(s) ? aot_count_valid_chars(rest) : aot_count_chars(rest);
    if (more < 0) return -1;
    S->cursor.all_chars += more;
    S->cursor.all_bytes = text.len;
    aot_mark_valid(s);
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

// helper: aot_move_cursor
#ifdef MRB_UTF8_STRING
/* The offset of the character at an index in the cursor's string, or of the end if there is none; or -1 if the text
   before it is not valid. It walks from the start, the cursor or the end, whichever is nearest. */
AOT_CALLED mrb_int
aot_move_cursor(aot_state *S, aot_text text, mrb_int index)
{
  mrb_int chars = S->cursor.chars, bytes = S->cursor.bytes;
  if (index < chars - index) {
    chars = bytes = 0;
  }
  else if (index > chars && S->cursor.all_chars - index < index - chars && S->cursor.all_chars > chars) {
    chars = S->cursor.all_chars;
    bytes = S->cursor.all_bytes;
  }
  if (index == chars + 1 && bytes < text.len) { /* the commonest move, which is not worth a call */
    int size = aot_char_size((const uint8_t *)text.ptr + bytes, (const uint8_t *)text.ptr + text.len);
    if (!size) return -1;
    chars++;
    bytes += size;
  }
  else if (index < chars) {
    bytes = aot_walk_back(aot_literal(text.ptr, bytes), chars - index);
    chars = index;
  }
  else if (index > chars) {
    mrb_int passed, more = aot_walk(aot_text_from(text, bytes), index - chars, &passed);
    if (more < 0) return -1;
    chars += more;
    bytes += passed;
  }
  S->cursor.chars = chars;
  return S->cursor.bytes = bytes;
}
#endif

// helper: aot_is_valid_but_uncounted
#ifdef MRB_UTF8_STRING
/* True if the cursor's string is known to be valid, but counting it would take a pass that the VM does not make. */
AOT_INLINE int
aot_is_valid_but_uncounted(aot_state *S, mrb_value string)
{
  return aot_is_marked_valid(mrb_str_ptr(string)) && S->cursor.all_bytes != RSTRING_LEN(string);
}
#endif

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
    mrb_int offset;
    if (i < 0 && aot_is_valid_but_uncounted(S, string)) {
      offset = i < -(int64_t)text.len ? -1 : aot_walk_back(text, -i);
      if (offset < 0) return AOT_NO_CHAR;
    }
    else {
      if (i < 0) {
        int64_t size = aot_wide_size(S, string);
        if (size < 0) return UNKNOWN;
        i += size;
        if (i < 0) return AOT_NO_CHAR;
      }
      offset = i == S->cursor.chars ? S->cursor.bytes : aot_move_cursor(S, text, (mrb_int)i);
      if (offset < 0) return UNKNOWN;
      if (offset == text.len) return AOT_NO_CHAR;
    }
    const uint8_t *p = (const uint8_t *)text.ptr + offset;
    int size = aot_char_size(p, (const uint8_t *)text.ptr + text.len);
    if (!size) return UNKNOWN;
    uint32_t c = 0;
    while (size--) c = c << 8 | *p++;
    return (int32_t)c;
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
