// Saves RGB pixels as a PNG file, without compressing them.
#include <stdio.h>

struct Png {
  FILE *file;
  unsigned crc;

  void byte(unsigned char value) {
    fputc(value, file);
    crc ^= value;
    for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
  }
  void bytes(const void *data, size_t count) {
    for (size_t i = 0; i < count; i++) byte(((const unsigned char *)data)[i]);
  }
  void number(unsigned value) {
    for (int shift = 24; shift >= 0; shift -= 8) byte(value >> shift);
  }
  void begin(const char *chunk, unsigned size) {
    number(size);
    crc = ~0u;
    bytes(chunk, 4);
  }
  void end() { number(~crc); }
};

inline bool save_png(const char *path, const unsigned char *rgb, int width, int height) {
  Png png{fopen(path, "wb"), 0};
  if (!png.file) return false;
  png.bytes("\x89PNG\r\n\x1a\n", 8);
  png.begin("IHDR", 13);
  png.number(width);
  png.number(height);
  png.bytes("\x08\x02\0\0\0", 5);  // 8 bits for each of red, green and blue
  png.end();

  // A zlib stream with one stored block for each row, which starts with a zero for "no filter".
  unsigned short length = 3 * width + 1, lengths[] = {length, (unsigned short)~length};
  unsigned low = 1, high = 0;  // The halves of its Adler-32 checksum
  png.begin("IDAT", 2 + height * (5 + length) + 4);
  png.bytes("\x78\x01", 2);
  for (int row = 0; row < height; row++) {
    png.byte(row == height - 1);
    png.bytes(lengths, 4);
    for (int i = 0; i < length; i++) {
      unsigned char value = i ? *rgb++ : 0;
      png.byte(value);
      low = (low + value) % 65521;
      high = (high + low) % 65521;
    }
  }
  png.number(high << 16 | low);
  png.end();
  png.begin("IEND", 0);
  png.end();
  return fclose(png.file) == 0;
}
