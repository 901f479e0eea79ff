/* Parts of strings. A span has its first byte in the high half and its length in the low, or is AOT_NO_INTEGER. */

// helper: aot_span
#define aot_span(first, count) ((int64_t)(first) << 32 | (int64_t)(count))

// helper: aot_view_text
AOT_INLINE aot_text
aot_view_text(mrb_value string, int64_t first, int64_t count)
{
  return count == AOT_NO_INTEGER ? aot_literal("", 0)
                                 : aot_literal(RSTRING_PTR(string) + (size_t)first, (mrb_int)count);
}

// helper: aot_wide_measure
AOT_CALLED int64_t
aot_wide_measure(aot_state *S, mrb_value string, aot_text text)
{
  if (aot_str_is_binary(mrb_str_ptr(string))) return text.len;
  return text.len == RSTRING_LEN(string) ? aot_wide_size(S, string) : aot_count_chars(text);
}

// helper: aot_measure
/* The size of some of a string's text, or -1 where the VM must look. */
AOT_INLINE int64_t
aot_measure(aot_state *S, mrb_value string, aot_text text, int by_chars)
{
  if (AOT_RARE(text.len > 0x3fffffff)) return -1;
  return !by_chars || AOT_LIKELY(aot_str_is_narrow(mrb_str_ptr(string))) ? text.len : aot_wide_measure(S, string, text);
}

// helper: aot_wide_span
/* For characters that the text is known to have. `to_end` says that they are its last. */
AOT_CALLED int64_t
aot_wide_span(aot_state *S, mrb_value string, aot_text text, mrb_int first, mrb_int count, int to_end)
{
  mrb_int from = -1, bytes;
#ifdef MRB_UTF8_STRING
  if (text.len == RSTRING_LEN(string)) from = aot_move_cursor(S, text, first);
#endif
  (void)S, (void)string;
  if (from < 0) aot_walk(text, first, &from);
  if (to_end) return aot_span(from, text.len - from);
  aot_walk(aot_text_from(text, from), count, &bytes);
  return aot_span(from, bytes);
}

// helper: aot_cut
AOT_INLINE int64_t
aot_cut(aot_state *S, mrb_value string, aot_text text, int64_t size, int64_t first, int64_t count)
{
  if (AOT_RARE((uint64_t)first > (uint64_t)size) && (first > size || (first += size) < 0)) return AOT_NO_INTEGER;
  if (AOT_RARE(count < 0)) return AOT_NO_INTEGER;
  if (count > size - first) count = size - first;
  return AOT_LIKELY(size == text.len)
             ? aot_span(first, count)
             : aot_wide_span(S, string, text, (mrb_int)first, (mrb_int)count, first + count == size);
}

// helper: aot_span_of_uncounted
/* Finds a slice of all of a String that is marked valid, without its size. Gives 0 for any other text. */
AOT_CALLED int
aot_span_of_uncounted(aot_state *S, mrb_value string, aot_text text, int64_t first, int64_t count, int64_t *span)
{
#ifdef MRB_UTF8_STRING
  if (text.len != RSTRING_LEN(string) || aot_str_is_binary(mrb_str_ptr(string))) return 0;
  if (!aot_aim_cursor(S, string) || !aot_is_valid_but_uncounted(S, string)) return 0;
  *span = AOT_NO_INTEGER;
  if (count < 0 || first < -(int64_t)text.len || first > text.len) return 1;
  mrb_int bytes, from = first < 0 ? aot_walk_back(text, -first) : aot_move_cursor(S, text, (mrb_int)first);
  if (from < 0 || (first >= 0 && S->cursor.chars < first)) return 1;
  aot_walk(aot_text_from(text, from), count < text.len ? (mrb_int)count : text.len, &bytes);
  *span = aot_span(from, bytes);
  return 1;
#else
  (void)S, (void)string, (void)text, (void)first, (void)count, (void)span;
  return 0;
#endif
}

// helper: aot_span_of_slice
AOT_INLINE int
aot_span_of_slice(aot_state *S, mrb_value string, aot_text text, int64_t first, int64_t count, int by_chars,
                  int64_t *span)
{
  if (by_chars && AOT_RARE(aot_is_marked_valid(mrb_str_ptr(string))) && text.len <= 0x3fffffff) {
    int64_t found; /* apart from the result, which can then stay in a register */
    if (aot_span_of_uncounted(S, string, text, first, count, &found)) return *span = found, 1;
  }
  int64_t size = aot_measure(S, string, text, by_chars);
  return AOT_LIKELY(size >= 0) && (*span = aot_cut(S, string, text, size, first, count), 1);
}

// helper: aot_span_of_range
AOT_INLINE int
aot_span_of_range(aot_state *S, mrb_value string, aot_text text, int64_t first, int64_t last, int by_chars,
                  int excludes_end, int64_t *span)
{
  int64_t size = aot_measure(S, string, text, by_chars);
  if (AOT_RARE(size < 0)) return 0;
  if (first > size || (first < 0 && (first += size) < 0)) return *span = AOT_NO_INTEGER, 1;
  if (last > size) last = size;
  if (last < 0) last += size;
  if (!excludes_end && last < size) last++;
  return *span = aot_cut(S, string, text, size, first, last > first ? last - first : 0), 1;
}

// helper: aot_slice
/* As mrbaot_slice. */
AOT_INLINE mrb_value
aot_slice(aot_state *S, mrb_value string, int64_t first, int64_t count, int fold)
{
#if !AOT_SAVES_FLASH
  const struct RString *s = mrb_str_ptr(string);
  if (count != AOT_NO_INTEGER && RSTR_EMBEDDABLE_P(count) && aot_str_is_plain(s) && (!fold || fold == AOT_COPY)) {
    mrb_value slice = aot_new_string(S, RSTR_PTR(s) + first, (mrb_int)count);
    if (aot_str_is_ascii(s)) aot_str_set_narrow(mrb_str_ptr(slice));
    return slice;
  }
#endif
  return mrbaot_slice(S->mrb, string, first, count, fold);
}

// helper: aot_new_slice
AOT_CALLED mrb_value
aot_new_slice(aot_state *S, mrb_value string, int64_t first, int64_t count, int fold)
{
  mrb_value slice = aot_slice(S, string, first, count, fold);
  if (AOT_SAVES_FLASH || !RSTR_EMBEDDABLE_P(count)) aot_weigh_and_settle(S);
  return slice;
}

// helper: aot_string_of_view
AOT_INLINE mrb_value
aot_string_of_view(aot_state *S, mrb_value string, aot_text text)
{
  return mrbaot_slice(S->mrb, string, text.ptr - RSTRING_PTR(string), text.len, AOT_AS_IS);
}

// helper: aot_is_ascii_view
AOT_INLINE int
aot_is_ascii_view(mrb_value string, aot_text text)
{
  return AOT_LIKELY(aot_str_is_ascii(mrb_str_ptr(string))) ||
         (text.len == RSTRING_LEN(string) ? aot_is_ascii(string) : aot_ascii_run(text) == text.len);
}

// helper: aot_unless_ascii
/* The string itself if the text is ASCII, or else what a core method makes of the text; undef if it raises. */
AOT_INLINE mrb_value
aot_unless_ascii(aot_state *S, mrb_value string, aot_text text, mrb_func_t function, int changes_case)
{
  /* Only the VMs that track validity know the case of letters beyond ASCII. */
  if ((changes_case && !aot_tracks_validity()) || aot_is_ascii_view(string, text)) return string;
  mrb_value receiver = text.len == RSTRING_LEN(string) ? string : aot_string_of_view(S, string, text);
  return (aot_tracks_validity() ? aot_attempt : aot_builtin)(S, function, receiver, 0, NULL);
}

// helper: aot_is_space
#define aot_is_space(c) ((c) == ' ' || (uint8_t)((c) - '\t') < 5)

// helper: aot_span_of_trim
/* `offset` is where the text lies in the string. If the VM has made a result, the span is all of that. */
AOT_INLINE int64_t
aot_span_of_trim(mrb_value result, mrb_value string, aot_text text, int64_t offset, int ends)
{
  enum { LEFT = 1, RIGHT = 2, NEWLINE = 4, LEADING_NUL = 8 };
  if (AOT_RARE(mrb_ptr(result) != mrb_ptr(string))) return aot_span(0, RSTRING_LEN(result));
  const char *first = text.ptr, *end = first + text.len;
  while (ends & LEFT && first < end && (aot_is_space(*first) || (ends & LEADING_NUL && !*first))) first++;
  while (ends & RIGHT && first < end && (aot_is_space(end[-1]) || !end[-1])) end--;
  if (ends & NEWLINE && first < end && end[-1] == '\n') end--;
  if (ends & NEWLINE && first < end && end[-1] == '\r') end--;
  return aot_span(offset + (first - text.ptr), end - first);
}

// helper: aot_equals_folded
AOT_INLINE int
aot_equals_folded(aot_text text, aot_text unfolded, int fold)
{
  if (text.len != unfolded.len) return 0;
  for (mrb_int i = 0; i < text.len; i++) {
    if (text.ptr[i] != aot_fold(unfolded.ptr[i], fold)) return 0;
  }
  return 1;
}

// helper: aot_needs_string
/* True if appending the text needs a String that says how it is read, or that outlives a move of the bytes. */
#define aot_needs_string(to, from) AOT_RARE(aot_str_is_binary(mrb_str_ptr(from)) || mrb_ptr(to) == mrb_ptr(from))

// helper: aot_append_view
AOT_INLINE void
aot_append_view(aot_state *S, mrb_value string, mrb_value other, aot_text text)
{
  if (aot_needs_string(string, other))
    aot_settled(S, mrb_str_cat_str(S->mrb, string, aot_string_of_view(S, other, text)));
  else
    aot_append(S, string, text, aot_str_is_ascii(mrb_str_ptr(other)));
}

// helper: aot_parse_digits
/* The value of up to nine digits with an optional minus, or AOT_NO_INTEGER for any other text. */
AOT_CALLED int64_t
aot_parse_digits(aot_text text)
{
  mrb_int i = text.len > 1 && text.ptr[0] == '-';
  if (text.len == 0 || text.len - i > 9) return AOT_NO_INTEGER;
  int32_t n = 0;
  for (; i < text.len; i++) {
    if ((uint8_t)(text.ptr[i] - '0') > 9) return AOT_NO_INTEGER;
    n = n * 10 + (text.ptr[i] - '0');
  }
  return text.ptr[0] == '-' ? -n : n;
}
