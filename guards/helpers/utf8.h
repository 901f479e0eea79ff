/* Finding the characters in UTF-8, and what a String's flags remember of them. */

// helper: aot_high_bits
#define aot_high_bits() (UINTPTR_MAX / 0xff * 0x80)

// helper: aot_word_at
AOT_INLINE uintptr_t
aot_word_at(const char *bytes)
{
  uintptr_t word;
  __builtin_memcpy(&word, bytes, sizeof word);
  return word;
}

// helper: aot_ascii_run
/* The length of the run of ASCII that the text starts with. */
AOT_CALLED mrb_int
aot_ascii_run(aot_text text)
{
  enum { WORD = sizeof(uintptr_t) };
  const char *p = text.ptr, *end = p + text.len;
  for (size_t blocks = (size_t)text.len / (4 * WORD); blocks; blocks--, p += 4 * WORD) {
    uintptr_t all = aot_word_at(p) | aot_word_at(p + WORD) | aot_word_at(p + 2 * WORD) | aot_word_at(p + 3 * WORD);
    if (all & aot_high_bits()) break;
  }
  while (end - p >= WORD && !(aot_word_at(p) & aot_high_bits())) p += WORD;
  while (p < end && (uint8_t)*p < 0x80) p++;
  return (mrb_int)(p - text.ptr);
}

// helper: aot_is_tail
/* True for a byte that continues a UTF-8 character. */
#define aot_is_tail(byte) ((int8_t)(byte) < -0x40)

// helper: aot_char_size
/* The length of the valid UTF-8 character at p, or 0. VMs disagree about anything else. */
AOT_INLINE int
aot_char_size(const uint8_t *p, const uint8_t *end)
{
  unsigned lead = p[0];
  if (lead < 0x80) return 1;
  if (end - p < 2 || !aot_is_tail(p[1])) return 0;
  if (lead < 0xe0) return lead >= 0xc2 ? 2 : 0;
  if (end - p < 3 || !aot_is_tail(p[2])) return 0;

  /* The first two bytes show a form that is too long, a surrogate, or a code point beyond Unicode. */
  unsigned pair = lead << 8 | p[1];
  if (lead < 0xf0) return pair >= 0xe0a0 && (pair < 0xeda0 || pair > 0xedbf) ? 3 : 0;
  return pair >= 0xf090 && pair <= 0xf48f && end - p >= 4 && aot_is_tail(p[3]) ? 4 : 0;
}

// helper: aot_pass_chars
/* The loop of aot_walk, which is shorter if the text is known to end first. It looks for a run of ASCII once a word. */
AOT_INLINE mrb_int
aot_pass_chars(aot_text text, int is_bounded, mrb_int most, mrb_int *bytes)
{
  const uint8_t *start = (const uint8_t *)text.ptr, *p = start, *end = p + text.len;
  mrb_int left = most;
  while ((!is_bounded || left > 0) && p < end) {
    if (*p >= 0x80) {
      int size = aot_char_size(p, end);
      if (!size) return -1;
      p += size;
      left--;
    }
    else if ((uintptr_t)p % sizeof(uintptr_t) || end - p < (int)sizeof(uintptr_t) ||
             (aot_word_at((const char *)p) & aot_high_bits())) {
      p++;
      left--;
    }
    else {
      mrb_int run = aot_ascii_run(aot_literal((const char *)p, end - p < left ? (mrb_int)(end - p) : left));
      p += run;
      left -= run;
    }
  }
  *bytes = (mrb_int)(p - start);
  return most - left;
}

// helper: aot_walk
/* Passes `most` characters, or all that there are. Gives their number, or -1 if one is not valid. */
AOT_CALLED mrb_int
aot_walk(aot_text text, mrb_int most, mrb_int *bytes)
{
  return aot_pass_chars(text, 1, most, bytes);
}

// helper: aot_walk_back
/* Where the last `count` characters of valid text start, or -1 if it has fewer. */
AOT_CALLED mrb_int
aot_walk_back(aot_text text, int64_t count)
{
  mrb_int offset = text.len;
  for (; count > 0; count--) {
    if (offset == 0) return -1;
    do offset--;
    while (aot_is_tail(text.ptr[offset]));
  }
  return offset;
}

// helper: aot_count_chars
/* The number of characters, or -1 if the text is not valid. */
AOT_CALLED mrb_int
aot_count_chars(aot_text text)
{
  mrb_int bytes;
#ifdef __OPTIMIZE_SIZE__
  return aot_walk(text, text.len, &bytes);
#else
  return aot_pass_chars(text, 0, text.len, &bytes);
#endif
}

// helper: aot_count_valid_chars
/* The number of characters in text that is known to be valid. */
AOT_CALLED mrb_int
aot_count_valid_chars(aot_text text)
{
  enum { WORD = sizeof(uintptr_t) };
  const uintptr_t ones = aot_high_bits() >> 7;
  mrb_int tails = 0, i = 0;
  for (; i + WORD <= text.len; i += WORD) {
    uintptr_t word = aot_word_at(text.ptr + i), marks = (word >> 7) & ~(word >> 6) & ones;
    tails += (mrb_int)(marks * ones >> (8 * WORD - 8)); /* the top byte of the product is the sum of the bytes */
  }
  for (; i < text.len; i++) tails += aot_is_tail(text.ptr[i]);
  return text.len - tails;
}

// helper: aot_tracks_validity aot_is_marked_valid aot_mark_valid
/* Some VMs remember that a String beyond ASCII is valid, and from then on look only at the part that they need. */
#if defined(MRB_UTF8_STRING) && defined(MRB_STR_CODERANGE_MASK)
#define aot_tracks_validity() 1
#define aot_is_marked_valid(s) (RSTR_CODERANGE(s) == MRB_STR_CODERANGE_VALID)
#define aot_mark_valid(s) \
  ((void)((s)->flags = ((s)->flags & ~AOT_STR_SCANNED) | (MRB_STR_CODERANGE_VALID << MRB_STR_CODERANGE_SHIFT)))
#else
#define aot_tracks_validity() 0
#define aot_is_marked_valid(s) ((void)(s), 0)
#define aot_mark_valid(s) ((void)(s))
#endif

// helper: aot_is_ascii
/* Where strings are UTF-8, this marks an ASCII one as the VM would. */
AOT_CALLED int
aot_is_ascii(mrb_value string)
{
  aot_text text = aot_text_of(string);
  if (aot_is_marked_valid(mrb_str_ptr(string)) || aot_ascii_run(text) != text.len) return 0;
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
/* True if all VMs agree about where its characters are. */
AOT_CALLED int
aot_is_sliceable(mrb_value string)
{
  struct RString *s = mrb_str_ptr(string);
  if (aot_is_narrow(string) || aot_is_marked_valid(s)) return 1;
  if (aot_count_chars(aot_text_of(string)) < 0) return 0;
  if (!aot_str_is_binary(s)) aot_mark_valid(s);
  return 1;
}

// helper: aot_may_be_wide
/* False if the String is known, without a look at its bytes, to have one to a character. */
#define aot_may_be_wide(string) (!aot_str_is_narrow(mrb_str_ptr(string)))
