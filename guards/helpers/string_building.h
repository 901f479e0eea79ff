/* Making and changing strings. `ascii` says that the text is known to be ASCII. */

// helper: aot_new_string
/* As mrbaot_new_string. */
AOT_INLINE mrb_value
aot_new_string(aot_state *S, const char *bytes, mrb_int length)
{
#if !AOT_SAVES_FLASH
  if (RSTR_EMBEDDABLE_P(length))
    return aot_embed(aot_allocate(S->mrb, sizeof(struct RString), MRB_TT_STRING, S->mrb->string_class), bytes, length);
#endif
  return mrbaot_new_string(S->mrb, bytes, length);
}

// helper: aot_new_char
AOT_CALLED mrb_value
aot_new_char(aot_state *S, int32_t c)
{
#if !AOT_SAVES_FLASH
  if ((uint32_t)c < 0x80) {
    char byte = (char)c;
    mrb_value string = aot_new_string(S, &byte, 1);
    aot_str_set_narrow(mrb_str_ptr(string));
    return string;
  }
#endif
  return mrbaot_box_char(S->mrb, c);
}

// helper: aot_new_sole_char
AOT_CALLED mrb_value
aot_new_sole_char(aot_state *S, int32_t c)
{
  mrb_value string = aot_new_char(S, c);
  S->sole = (uint32_t)c < 0x80 ? mrb_str_ptr(string) : NULL;
  return string;
}

// helper: aot_refill_char
AOT_INLINE mrb_value
aot_refill_char(aot_state *S, int32_t c, const mrb_value *slot)
{
  if (AOT_RARE((uint32_t)c >= 0x80 || !aot_is_heap(*slot) || mrb_str_ptr(*slot) != S->sole))
    return aot_new_sole_char(S, c);
  *RSTR_EMBED_PTR(S->sole) = (char)c;
  return *slot;
}

// helper: aot_new_literal
AOT_CALLED mrb_value
aot_new_literal(aot_state *S, aot_text text, int ascii)
{
  mrb_value string = RSTR_EMBEDDABLE_P(text.len) ? aot_new_string(S, text.ptr, text.len)
                                                 : mrb_str_new_static(S->mrb, text.ptr, text.len);
  if (ascii) aot_str_set_narrow(mrb_str_ptr(string));
  return string;
}

// helper: aot_has_room
AOT_INLINE int
aot_has_room(mrb_value string, mrb_int more)
{
  const struct RString *s = mrb_str_ptr(string);
  return RSTR_EMBED_P(s) ? RSTR_EMBED_LEN(s) + more <= RSTRING_EMBED_LEN_MAX
                         : aot_str_owns_buffer(s) && s->as.heap.len + more <= s->as.heap.aux.capa;
}

// helper: aot_takes_string
AOT_INLINE int
aot_takes_string(mrb_value string, mrb_value other)
{
  return !aot_str_is_binary(mrb_str_ptr(other)) && mrb_ptr(string) != mrb_ptr(other) &&
         aot_has_room(string, RSTRING_LEN(other));
}

// helper: aot_append
AOT_CALLED void
aot_append(aot_state *S, mrb_value string, aot_text text, int ascii)
{
  struct RString *s = mrb_str_ptr(string);
  int narrow = ascii && aot_str_is_narrow(s);
  mrb_int length = RSTR_LEN(s), total = length + text.len;
  if (text.len) aot_str_forget_scan(s); /* first, or some VMs' mrb_str_cat would read the text to keep the mark */
  if (AOT_LIKELY(aot_has_room(string, text.len))) {
    char *end = RSTR_PTR(s) + length;
    if (text.len == 1)
      *end = *text.ptr;
    else
      memcpy(end, text.ptr, (size_t)text.len);
    end[text.len] = 0;
    RSTR_SET_LEN(s, total);
  }
  else {
    size_t before = aot_string_buffer(s);
    mrb_str_cat(S->mrb, string, text.ptr, (size_t)text.len);
    aot_weigh_growth(S, before, aot_string_buffer(s));
  }
  if (narrow) aot_str_set_narrow(s);
}

// helper: aot_reuse
/* `last` is NULL, or a String that nothing else refers to. */
AOT_INLINE mrb_value
aot_reuse(aot_state *S, void *last, mrb_value *root, aot_text text, int ascii)
{
  struct RString *s = (struct RString *)last;
  if (AOT_RARE(!s || !aot_is_worth_reusing(*root) || !aot_str_owns_buffer(s) || aot_str_is_binary(s))) {
    aot_release(root);
    return aot_new_literal(S, text, ascii);
  }
#ifdef MRB_UTF8_STRING
  if (S->cursor.string == s) S->cursor.string = NULL;
#endif
  RSTR_SET_LEN(s, 0);
  *RSTR_PTR(s) = 0;
  aot_str_set_narrow(s);
  if (text.len) aot_append(S, mrb_obj_value(s), text, ascii);
  return mrb_obj_value(s);
}

// helper: aot_append_string
AOT_CALLED void
aot_append_string(aot_state *S, mrb_value string, mrb_value other)
{
  const struct RString *s = mrb_str_ptr(other);
  if (AOT_RARE(aot_str_is_binary(s) || s == mrb_str_ptr(string)))
    mrb_str_cat_str(S->mrb, string, other);
  else
    aot_append(S, string, aot_text_of(other), aot_str_is_ascii(s));
}

// helper: aot_append_char
AOT_INLINE void
aot_append_char(aot_state *S, void *string, int32_t c)
{
  struct RString *s = (struct RString *)string;
  if (AOT_LIKELY((uint32_t)c < 0x80)) {
    if (RSTR_EMBED_P(s)) {
      mrb_int length = RSTR_EMBED_LEN(s);
      if (AOT_LIKELY(length < RSTRING_EMBED_LEN_MAX)) {
        RSTR_EMBED_PTR(s)[length] = (char)c;
        RSTR_EMBED_PTR(s)[length + 1] = 0;
        s->flags += 1 << MRB_STR_EMBED_LEN_SHIFT;
        return;
      }
    }
    else if (AOT_LIKELY(aot_str_owns_buffer(s) && s->as.heap.len < s->as.heap.aux.capa)) {
      char *end = s->as.heap.ptr + s->as.heap.len++;
      end[0] = (char)c;
      end[1] = 0;
      return;
    }
  }
  char bytes[4];
  aot_append(S, mrb_obj_value(s), aot_char_text(c, bytes), (uint32_t)c < 0x80);
}

// helper: aot_integer_text
/* `digits` has room for 20. */
AOT_CALLED aot_text
aot_integer_text(int64_t i, char *digits)
{
  char *first = digits + 20;
  uint64_t rest = i < 0 ? 0 - (uint64_t)i : (uint64_t)i;
  for (; rest > UINT32_MAX; rest /= 10) *--first = (char)('0' + rest % 10);
  uint32_t low = (uint32_t)rest;
  do *--first = (char)('0' + low % 10);
  while (low /= 10);
  if (i < 0) *--first = '-';
  return aot_literal(first, (mrb_int)(digits + 20 - first));
}

// helper: aot_append_integer
AOT_CALLED void
aot_append_integer(aot_state *S, mrb_value string, int64_t i)
{
  struct RString *s = mrb_str_ptr(string);
  if ((uint64_t)i > 999999 || !aot_has_room(string, 6)) {
    char digits[20];
    aot_append(S, string, aot_integer_text(i, digits), 1);
    return;
  }
  uint32_t rest = (uint32_t)i;
  mrb_int length = RSTR_LEN(s) + 1 + (rest > 9) + (rest > 99) + (rest > 999) + (rest > 9999) + (rest > 99999);
  char *end = RSTR_PTR(s) + length;
  *end = 0;
  do *--end = (char)('0' + rest % 10);
  while (rest /= 10);
  RSTR_SET_LEN(s, length);
}

// helper: aot_integer_string
AOT_CALLED mrb_value
aot_integer_string(aot_state *S, int64_t i)
{
  char digits[20];
  aot_text text = aot_integer_text(i, digits);
  mrb_value string = aot_new_string(S, text.ptr, text.len);
  aot_str_set_narrow(mrb_str_ptr(string));
  return string;
}

// helper: aot_append_symbol
AOT_CALLED void
aot_append_symbol(aot_state *S, mrb_value string, mrb_value symbol)
{
  aot_text name = aot_symbol_text(S, symbol);
  aot_append(S, string, name, aot_ascii_run(name) == name.len);
}

// helper: aot_set_byte
AOT_INLINE int64_t
aot_set_byte(aot_state *S, mrb_value string, int64_t i, int64_t byte)
{
  struct RString *s = mrb_str_ptr(string);
  if (AOT_RARE(!aot_str_owns_buffer(s))) mrb_str_modify(S->mrb, s);
  RSTR_PTR(s)[i < 0 ? i + RSTR_LEN(s) : i] = (char)byte;
#ifdef MRB_UTF8_STRING
  aot_str_forget_scan(s);
  S->cursor.string = NULL;
#endif
  return byte;
}
