/* String#+, which adds in place if nothing else can see the receiver. The VM's result has no spare capacity. */

// helper: aot_is_safe_length
/* True for a length that no way of building a String finds too long, though it double the capacity. */
#if defined(AOT_LIMITS_STRINGS) && defined(MRB_STR_LENGTH_MAX)
#define aot_is_safe_length(length) ((length) < MRB_STR_LENGTH_MAX / 2 - 1)
#elif defined(AOT_LIMITS_STRINGS)
#define aot_is_safe_length(length) ((length) < 0x7fff0)
#else
#define aot_is_safe_length(length) ((void)(length), 1)
#endif

// helper: aot_may_grow
/* True if `+` may append in place. Near the length that some VMs allow, their own function decides. */
AOT_INLINE int
aot_may_grow(const struct RString *s, mrb_int more)
{
  return AOT_LIKELY(aot_is_safe_length((int64_t)RSTR_LEN(s) + more) && !aot_str_is_binary(s));
}

// helper: aot_slack
/* The room beyond its length that a String may have where the VM would have left none. It is too little to matter if
   the String is kept, and enough that adding to it again and again takes linear time. */
#define aot_slack(length) ((size_t)(length) / 32)

// helper: aot_fits_snugly
/* True if the String has room for more bytes, and then no more than its slack and the rest of a word. */
AOT_INLINE int
aot_fits_snugly(const struct RString *s, mrb_int more)
{
  if (RSTR_EMBED_P(s)) return RSTR_EMBED_LEN(s) + more <= RSTRING_EMBED_LEN_MAX;
  mrb_int length = s->as.heap.len + more;
  return aot_str_owns_buffer(s) && (size_t)(s->as.heap.aux.capa - length) < aot_slack(length) + sizeof(void *);
}

// helper: aot_fit_buffer
/* Gives a String that owns its bytes a snug buffer for that length, which is not less than its own. */
AOT_CALLED void
aot_fit_buffer(aot_state *S, struct RString *s, mrb_int length)
{
  const size_t word = sizeof(void *); /* no allocator gives less */
  size_t least = ((size_t)length + word) / word * word, most = ((size_t)length + 1 + aot_slack(length)) / word * word;
  size_t size = most > least ? most : least;
  aot_weigh_growth(S, aot_string_buffer(s), size);
  if (RSTR_EMBED_P(s)) {
    mrb_int used = RSTR_EMBED_LEN(s);
    char *bytes = (char *)mrb_malloc(S->mrb, size);
    memcpy(bytes, RSTR_EMBED_PTR(s), (size_t)used + 1);
    s->flags &= ~(MRB_STR_EMBED | MRB_STR_EMBED_LEN_MASK);
    s->as.heap.ptr = bytes;
    s->as.heap.len = (mrb_ssize)used;
  }
  else {
    s->as.heap.ptr = (char *)mrb_realloc(S->mrb, s->as.heap.ptr, size);
  }
  s->as.heap.aux.capa = (mrb_ssize)(size - 1);
}

// helper: aot_plus_in_vm
/* It takes pointers, since an mrb_value may take much code to pass. */
AOT_CALLED __attribute__((noinline)) void *
aot_plus_in_vm(aot_state *S, void *string, void *other)
{
  return aot_pointer(aot_settled(S, mrb_str_plus(S->mrb, mrb_obj_value(string), mrb_obj_value(other))));
}

// helper: aot_join
/* A new string with room for both texts. */
AOT_CALLED mrb_value
aot_join(aot_state *S, mrb_value string, aot_text text, int ascii)
{
  struct RString *s = mrb_str_ptr(string);
  if (AOT_RARE(aot_str_is_binary(s)))
    return mrb_obj_value(aot_plus_in_vm(S, s, aot_pointer(mrb_str_new(S->mrb, text.ptr, text.len))));
  mrb_int length = RSTR_LEN(s);
  mrb_value joined = aot_new_string(S, NULL, length + text.len);
  char *bytes = RSTRING_PTR(joined);
  memcpy(bytes, RSTR_PTR(s), (size_t)length);
  memcpy(bytes + length, text.ptr, (size_t)text.len);
  if (ascii && aot_str_is_narrow(s)) aot_str_set_narrow(mrb_str_ptr(joined));
  aot_weigh_and_settle(S);
  return joined;
}

// helper: aot_plus_text
AOT_INLINE mrb_value
aot_plus_text(aot_state *S, mrb_value string, int reusable, aot_text text, int ascii)
{
  struct RString *s = mrb_str_ptr(string);
  if (!reusable || !aot_may_grow(s, text.len)) return aot_join(S, string, text, ascii);
  if (!aot_fits_snugly(s, text.len)) {
    if (!aot_str_owns_buffer(s)) return aot_join(S, string, text, ascii);
    aot_fit_buffer(S, s, RSTR_LEN(s) + text.len);
  }
  aot_append(S, string, text, ascii);
  return string;
}

// helper: aot_plus_string
AOT_CALLED mrb_value
aot_plus_string(aot_state *S, mrb_value string, int reusable, mrb_value other)
{
  const struct RString *s = mrb_str_ptr(other);
  if (AOT_RARE(aot_str_is_binary(s))) return mrb_obj_value(aot_plus_in_vm(S, aot_pointer(string), aot_pointer(other)));
  return aot_plus_text(S, string, reusable, aot_text_of(other), aot_str_is_ascii(s));
}

// helper: aot_plus_any_char
AOT_CALLED mrb_value
aot_plus_any_char(aot_state *S, mrb_value string, int reusable, int32_t c)
{
  char bytes[4];
  return aot_plus_text(S, string, reusable, aot_char_text(c, bytes), (uint32_t)c < 0x80);
}

// helper: aot_plus_char
AOT_INLINE void *
aot_plus_char(aot_state *S, void *string, int reusable, int32_t c)
{
  const struct RString *s = (const struct RString *)string;
  if (!reusable || (uint32_t)c >= 0x80 || !aot_may_grow(s, 1) || AOT_RARE(!aot_fits_snugly(s, 1)))
    return aot_pointer(aot_plus_any_char(S, mrb_obj_value(string), reusable, c));
  aot_append_char(S, string, c);
  return string;
}

// helper: aot_plus_view
AOT_CALLED mrb_value
aot_plus_view(aot_state *S, mrb_value string, int reusable, mrb_value other, aot_text text)
{
  if (aot_needs_string(string, other))
    return mrb_obj_value(aot_plus_in_vm(S, aot_pointer(string), aot_pointer(aot_string_of_view(S, other, text))));
  return aot_plus_text(S, string, reusable, text, aot_str_is_ascii(mrb_str_ptr(other)));
}
