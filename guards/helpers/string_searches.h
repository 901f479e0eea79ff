/* Looking for one text in another, and splitting at it. */

// helper: aot_is_findable
/* True if all VMs agree about a pattern whose bytes occur. One that tracks validity never finds a broken one.
   `whole` is nil, or the pattern as a String, which can remember the answer. */
AOT_INLINE int
aot_is_findable(aot_text pattern, mrb_value whole)
{
  if (!aot_tracks_validity() || (pattern.len == 1 && (uint8_t)pattern.ptr[0] < 0x80)) return 1;
  if (mrb_nil_p(whole)) return aot_count_chars(pattern) >= 0;
  return aot_str_is_binary(mrb_str_ptr(whole)) || aot_is_sliceable(whole);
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

// helper: aot_search
/* The offset of the first match from an offset on, or -1. The VM's search is slower to start, and then faster. */
AOT_CALLED mrb_int
aot_search(aot_state *S, aot_text text, aot_text pattern, mrb_int from)
{
  enum { FALSE_STARTS = 2 };
  if (text.len - from < pattern.len) return -1;
  if (pattern.len == 0) return from;
  const char *p = text.ptr + from, *last = text.ptr + text.len - pattern.len;
  for (int tries = 0; tries < FALSE_STARTS; tries++, p++) {
    p = (const char *)memchr(p, pattern.ptr[0], (size_t)(last - p + 1));
    if (!p) return -1;
    if (pattern.len == 1 || memcmp(p, pattern.ptr, (size_t)pattern.len) == 0) return (mrb_int)(p - text.ptr);
  }
  struct RString loan __attribute__((aligned(8)));
  return mrb_str_index(S->mrb, aot_lend(S, &loan, text), pattern.ptr, pattern.len, (mrb_int)(p - text.ptr));
}

// helper: aot_string_index
/* Gives 0 where the VM must look. It reads no further than to the match. */
AOT_CALLED int
aot_string_index(aot_state *S, mrb_value string, aot_text pattern, mrb_value whole, int64_t from, int64_t *index)
{
  const struct RString *s = mrb_str_ptr(string);
  aot_text text = aot_text_of(string);
  int by_bytes = aot_str_is_narrow(s) || aot_str_is_binary(s);
  if (from < 0) {
    int64_t size = by_bytes ? text.len : aot_wide_size(S, string);
    if (size < 0) return 0;
    from += size;
  }
  *index = AOT_NO_INTEGER;
  if (from < 0 || from > text.len) return 1;

  /* Marking a String as ASCII spares later calls their walk. That is worth a pass which is not much longer. */
  if (!by_bytes && from > 0 && (aot_tracks_validity() || text.len / 16 <= from + 16)) by_bytes = aot_is_ascii(string);
  mrb_int start = (mrb_int)from;
  if (!by_bytes && from > 0) {
    mrb_int passed = aot_walk(text, (mrb_int)from, &start);
    if (passed < from) return passed >= 0;
  }
  mrb_int found = aot_search(S, text, pattern, start);
  if (found < 0) return 1;
  if (!aot_is_findable(pattern, whole)) return 0;
  /* Such a VM reads the whole String once, and remembers what it found. */
  if (!by_bytes && from == 0 && aot_tracks_validity()) by_bytes = aot_is_ascii(string);
  if (by_bytes) return *index = found, 1;

  if (pattern.len > 0 && aot_is_tail(pattern.ptr[0])) return 0;
  mrb_int between = aot_count_chars(aot_literal(text.ptr + start, found - start));
  *index = from + between;
  return between >= 0;
}

// helper: aot_end_of_piece
/* Where the piece that starts at `from` ends, and where the next starts; or -1 if it is the last. */
AOT_INLINE mrb_int
aot_end_of_piece(aot_state *S, aot_text text, aot_text separator, mrb_int from, mrb_int *next)
{
  if (separator.len == 0) {
    /* A VM may have marked a string of stray bytes as narrow. Each is then a character. */
    int size = AOT_UTF8 ? aot_char_size((const uint8_t *)text.ptr + from, (const uint8_t *)text.ptr + text.len) : 1;
    return *next = from + (size > 0 ? size : 1);
  }
  if (separator.len > 1 || separator.ptr[0] != ' ')
    from = aot_search(S, text, separator, from);
  else {
    while (from < text.len && !aot_is_space(text.ptr[from])) from++;
    if (from == text.len) return -1;
  }
  *next = from + separator.len;
  return from;
}

// helper: aot_split_into_bytes
AOT_INLINE mrb_value
aot_split_into_bytes(aot_state *S, mrb_value string)
{
  mrb_int size = RSTRING_LEN(string);
  if (aot_is_too_long(size)) return mrb_undef_value();
  mrb_value pieces = mrb_ary_new_capa(S->mrb, size);
  int arena = mrb_gc_arena_save(S->mrb);
  for (mrb_int i = 0; i < size; i++) {
    mrb_value piece = aot_new_string(S, RSTRING_PTR(string) + i, 1);
    aot_str_set_narrow(mrb_str_ptr(piece));
    aot_array_push(S, pieces, piece);
    mrb_gc_arena_restore(S->mrb, arena);
  }
  return pieces;
}

// helper: aot_string_bytes
AOT_CALLED mrb_value
aot_string_bytes(aot_state *S, mrb_value string)
{
  mrb_int size = RSTRING_LEN(string);
  mrb_value list = mrb_ary_new_capa(S->mrb, size);
  struct RArray *a = mrb_ary_ptr(list);
  mrb_value *elements = ARY_PTR(a);
  const uint8_t *bytes = (const uint8_t *)RSTRING_PTR(string);
  for (mrb_int i = 0; i < size; i++) elements[i] = mrb_fixnum_value(bytes[i]);
  ARY_SET_LEN(a, size);
  return list;
}

// helper: aot_split
/* As String#split, but it gives undef for more pieces than an Array may hold. Making a piece may move the string's
   bytes, and the separator may be among them. */
AOT_CALLED mrb_value
aot_split(aot_state *S, mrb_value string, aot_text separator, int64_t limit)
{
  if (separator.len == 0 && limit == 0 && aot_str_is_ascii(mrb_str_ptr(string))) return aot_split_into_bytes(S, string);
  char kept[64];
  separator.ptr = (const char *)memcpy(kept, separator.ptr, (size_t)separator.len);
  enum { FIRST_ROOM = 4 }; /* that the VM gives an Array which has outgrown its object */
  mrb_value pieces = mrb_obj_value(aot_new_with_room(S, limit > 0 && limit <= FIRST_ROOM ? (mrb_int)limit : 0));
  int arena = mrb_gc_arena_save(S->mrb), by_spaces = separator.len == 1 && separator.ptr[0] == ' ';
  mrb_int size = RSTRING_LEN(string), from = 0, next = 0;
  for (int64_t count = 1;; count++, from = next) {
    aot_text text = aot_text_of(string);
    while (by_spaces && from < size && aot_is_space(text.ptr[from])) from++;
    mrb_int end = from < size && count != limit ? aot_end_of_piece(S, text, separator, from, &next) : -1;
    if (end >= 0 || (size > 0 && (limit != 0 || from < size))) {
      if (aot_is_too_long(count)) return mrb_undef_value();
      /* An empty last piece does not take on the String's encoding. */
      mrb_value piece = from == size ? mrbaot_new_string(S->mrb, NULL, 0)
                                     : aot_slice(S, string, from, (end < 0 ? size : end) - from, AOT_AS_IS);
      aot_array_push(S, pieces, piece);
    }
    mrb_gc_arena_restore(S->mrb, arena);
    if (end < 0) break;
  }
  while (limit == 0 && RARRAY_LEN(pieces) > 0 && RSTRING_LEN(aot_array_at(pieces, -1)) == 0)
    mrb_ary_pop(S->mrb, pieces);
  return pieces;
}

// helper: aot_is_splittable
/* Only an empty separator makes the VM look for characters. */
AOT_INLINE int
aot_is_splittable(mrb_value string, aot_text separator)
{
  if (separator.len > 0) return separator.len <= 64;
  return !aot_str_is_binary(mrb_str_ptr(string)) && aot_is_sliceable(string);
}
