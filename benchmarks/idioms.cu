// Kernels as people write them, each with another idiom. The first parameter receives the result.
#include <cuda_fp16.h>

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define NEAR(i, j) a[(y + j) * w + x + i]

__constant__ float taps[49] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 8, 7, 6, 5, 4, 3, 2, 1};

// A square filter of any radius from constant memory, clamped at the edges.
extern "C" __global__ void conv2d(float *o, const float *a, int w, int h, int r) {
  int x = THREAD, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= w || y >= h) return;
  float s = 0;
  for (int j = -r; j <= r; j++)
    for (int i = -r; i <= r; i++) {
      int xx = min(max(x + i, 0), w - 1), yy = min(max(y + j, 0), h - 1);
      s += a[yy * w + xx] * taps[(j + r) * (2 * r + 1) + i + r];
    }
  o[y * w + x] = s;
}

// A filter of any length, with a check of each index.
extern "C" __global__ void conv1d(float *o, const float *a, const float *m, int n, int k) {
  int i = THREAD;
  if (i >= n) return;
  float s = 0;
  for (int j = 0; j < k; j++) {
    int p = i + j - k / 2;
    if (p >= 0 && p < n) s += a[p] * m[j];
  }
  o[i] = s;
}

// One block for each row, in three passes.
extern "C" __global__ void softmax(float *o, const float *a, int c) {
  __shared__ float sh[32];
  const float *r = a + (size_t)blockIdx.x * c;
  float m = -1e30f;
  for (int i = threadIdx.x; i < c; i += blockDim.x) m = fmaxf(m, r[i]);
  for (int d = 16; d; d >>= 1) m = fmaxf(m, __shfl_xor_sync(~0u, m, d));
  if (threadIdx.x % 32 == 0) sh[threadIdx.x / 32] = m;
  __syncthreads();
  m = sh[0];
  for (int i = 1; i < blockDim.x / 32; i++) m = fmaxf(m, sh[i]);
  __syncthreads();
  float s = 0;
  for (int i = threadIdx.x; i < c; i += blockDim.x) s += expf(r[i] - m);
  for (int d = 16; d; d >>= 1) s += __shfl_xor_sync(~0u, s, d);
  if (threadIdx.x % 32 == 0) sh[threadIdx.x / 32] = s;
  __syncthreads();
  s = 0;
  for (int i = 0; i < blockDim.x / 32; i++) s += sh[i];
  for (int i = threadIdx.x; i < c; i += blockDim.x) o[(size_t)blockIdx.x * c + i] = expf(r[i] - m) / s;
}

// One warp for each row.
extern "C" __global__ void layernorm(float *o, const float *a, const float *g, int rows, int c) {
  int row = THREAD / 32, l = threadIdx.x % 32;
  if (row >= rows) return;
  const float *x = a + row * c;
  float s = 0;
  for (int i = l; i < c; i += 32) s += x[i];
  for (int d = 16; d; d /= 2) s += __shfl_xor_sync(~0u, s, d);
  float mu = s / c, v = 0;
  for (int i = l; i < c; i += 32) {
    float t = x[i] - mu;
    v += t * t;
  }
  for (int d = 16; d; d /= 2) v += __shfl_xor_sync(~0u, v, d);
  float rs = rsqrtf(v / c + 1e-5f);
  for (int i = l; i < c; i += 32) o[row * c + i] = (x[i] - mu) * rs * g[i];
}

// A grid-stride loop around tanhf.
extern "C" __global__ void gelu(float *o, const float *a, int n) {
  for (int i = THREAD; i < n; i += gridDim.x * blockDim.x) {
    float x = a[i];
    o[i] = 0.5f * x * (1 + tanhf(0.79788456f * (x + 0.044715f * x * x * x)));
  }
}

// A thread walks down a column, with too few threads to hide the latency.
extern "C" __global__ void gemv(float *o, const float *a, const float *x, int m, int n) {
  int i = THREAD;
  if (i < m) {
    float s = 0;
    for (int j = 0; j < n; j++) s += a[j * m + i] * x[j];
    o[i] = s;
  }
}

// The nearest of k centres.
extern "C" __global__ void kmeans(int *o, const float *p, const float *c, int n, int k, int d) {
  int i = THREAD;
  if (i >= n) return;
  float best = 1e30f;
  int at = 0;
  for (int j = 0; j < k; j++) {
    float s = 0;
    for (int t = 0; t < d; t++) {
      float e = p[t * n + i] - c[j * d + t];
      s += e * e;
    }
    if (s < best) best = s, at = j;
  }
  o[i] = at;
}

// A seven-point stencil that walks along z.
extern "C" __global__ void heat3d(float *o, const float *a, int nx, int ny, int nz) {
  int x = THREAD, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x >= nx - 1 || y >= ny - 1) return;
  for (int z = 1; z < nz - 1; z++) {
    int i = (z * ny + y) * nx + x;
    o[i] = a[i] +
           0.1f * (a[i - 1] + a[i + 1] + a[i - nx] + a[i + nx] + a[i - nx * ny] + a[i + nx * ny] - 6 * a[i]);
  }
}

// Sorts each block in shared memory.
extern "C" __global__ void bitonic(int *o, const int *a) {
  __shared__ int s[512];
  int t = threadIdx.x;
  s[t] = a[THREAD];
  __syncthreads();
  for (int k = 2; k <= blockDim.x; k *= 2)
    for (int j = k / 2; j > 0; j /= 2) {
      int p = t ^ j;
      if (p > t && ((s[t] > s[p]) == ((t & k) == 0))) {
        int v = s[t];
        s[t] = s[p];
        s[p] = v;
      }
      __syncthreads();
    }
  o[THREAD] = s[t];
}

// Random points in a circle.
extern "C" __global__ void montecarlo(int *o, int n) {
  unsigned s = THREAD * 2654435761u + 1;
  int in = 0;
  for (int i = 0; i < n; i++) {
    s ^= s << 13;
    s ^= s >> 17;
    s ^= s << 5;
    float x = s * 2.3283064e-10f;
    s = s * 1664525u + 1013904223u;
    float y = s * 2.3283064e-10f;
    in += x * x + y * y < 1;
  }
  o[THREAD] = in;
}

// A binary search.
extern "C" __global__ void bisect(int *o, const int *a, const int *q, int n) {
  int v = q[THREAD], lo = 0, hi = n;
  while (lo < hi) {
    int m = (lo + hi) / 2;
    if (a[m] < v)
      lo = m + 1;
    else
      hi = m;
  }
  o[THREAD] = lo;
}

// Edges in an image of bytes.
extern "C" __global__ void sobel(unsigned char *o, const unsigned char *a, int w, int h) {
  int x = THREAD, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x >= w - 1 || y >= h - 1) return;
  int gx = NEAR(1, -1) + 2 * NEAR(1, 0) + NEAR(1, 1) - NEAR(-1, -1) - 2 * NEAR(-1, 0) - NEAR(-1, 1),
      gy = NEAR(-1, 1) + 2 * NEAR(0, 1) + NEAR(1, 1) - NEAR(-1, -1) - 2 * NEAR(0, -1) - NEAR(1, -1);
  o[y * w + x] = min(255, (int)sqrtf(gx * gx + gy * gy));
}

// Nothing but index arithmetic, with divisions.
extern "C" __global__ void im2col(float *o, const float *a, int c, int h, int w, int k, int n) {
  int i = THREAD;
  if (i >= n) return;
  int x = i % w, y = i / w % h, kx = i / (w * h) % k, ky = i / (w * h * k) % k, ch = i / (w * h * k * k);
  int xx = x + kx - k / 2, yy = y + ky - k / 2;
  o[i] = xx >= 0 && yy >= 0 && xx < w && yy < h ? a[(ch * h + yy) * w + xx] : 0;
}

// A divergent loop on 64-bit integers.
extern "C" __global__ void collatz(int *o, int n) {
  unsigned long long v = THREAD + 1;
  int s = 0;
  while (v != 1 && s < n) {
    v = v & 1 ? 3 * v + 1 : v / 2;
    s++;
  }
  o[THREAD] = s;
}

// An optimiser's step.
extern "C" __global__ void adam(float *p, float *m, float *v, const float *g, float lr, int t, int n) {
  int i = THREAD;
  if (i >= n) return;
  float a = 0.9f * m[i] + 0.1f * g[i], b = 0.99f * v[i] + 0.01f * g[i] * g[i];
  m[i] = a;
  v[i] = b;
  p[i] -= lr * (a / (1 - powf(0.9f, t))) / (sqrtf(b / (1 - powf(0.99f, t))) + 1e-8f);
}

// 64-bit remainders.
extern "C" __global__ void modpow(unsigned *o, unsigned e, unsigned m) {
  unsigned long long r = 1, b = THREAD + 2;
  for (; e; e >>= 1) {
    if (e & 1) r = r * b % m;
    b = b * b % m;
  }
  o[THREAD] = r;
}

// A row of a table in a private array.
extern "C" __global__ void edit_distance(int *o, const unsigned char *a, const unsigned char *b, int n) {
  int row[33];
  for (int j = 0; j <= 32; j++) row[j] = j;
  const unsigned char *s = a + THREAD * 32;
  for (int i = 1; i <= n; i++) {
    int d = row[0];
    row[0] = i;
    for (int j = 1; j <= 32; j++) {
      int u = row[j];
      row[j] = min(min(u, row[j - 1]) + 1, d + (s[j - 1] != b[i - 1]));
      d = u;
    }
  }
  o[THREAD] = row[32];
}

// All pairs, in double precision.
extern "C" __global__ void lennard_jones(double *o, const double *p, int n) {
  int i = THREAD;
  double x = p[3 * i], y = p[3 * i + 1], z = p[3 * i + 2], e = 0;
  for (int j = 0; j < n; j++) {
    if (j == i) continue;
    double a = x - p[3 * j], b = y - p[3 * j + 1], c = z - p[3 * j + 2],
           r = 1 / (a * a + b * b + c * c + 0.1);
    r = r * r * r;
    e += r * (r - 1);
  }
  o[i] = e;
}

// A checksum, bit by bit.
extern "C" __global__ void crc(unsigned *o, const unsigned *a, int n) {
  unsigned c = ~0u;
  for (int i = 0; i < n; i++) {
    c ^= a[i * gridDim.x * blockDim.x + THREAD];
    for (int b = 0; b < 32; b++) c = c >> 1 ^ (c & 1 ? 0xEDB88320u : 0);
  }
  o[THREAD] = c;
}

// Two short loops of unknown length.
extern "C" __global__ void maxpool(float *o, const float *a, int w, int h, int k, int n) {
  int i = THREAD;
  if (i >= n) return;
  int ow = w / k, oh = h / k, x = i % ow, y = i / ow % oh, c = i / (ow * oh);
  float m = -1e30f;
  for (int j = 0; j < k; j++)
    for (int l = 0; l < k; l++) m = fmaxf(m, a[(c * h + y * k + j) * w + x * k + l]);
  o[i] = m;
}

// Sorts nine private values.
extern "C" __global__ void median(float *o, const float *a, int w, int h) {
  int x = THREAD, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x >= w - 1 || y >= h - 1) return;
  float v[9];
  int n = 0;
  for (int j = -1; j <= 1; j++)
    for (int i = -1; i <= 1; i++) v[n++] = NEAR(i, j);
  for (int i = 0; i < 5; i++)
    for (int j = i + 1; j < 9; j++)
      if (v[j] < v[i]) {
        float t = v[i];
        v[i] = v[j];
        v[j] = t;
      }
  o[y * w + x] = v[4];
}

// One step of shortest paths.
extern "C" __global__ void floyd(int *d, int n, int k) {
  int j = THREAD, i = blockIdx.y;
  if (j < n) {
    int t = d[i * n + k] + d[k * n + j];
    if (t < d[i * n + j]) d[i * n + j] = t;
  }
}

// Rays against spheres.
extern "C" __global__ void ray(float *o, const float4 *s, int w, int n) {
  int i = THREAD;
  float dx = (i % w) / (float)w - .5f, dy = (i / w) / (float)w - .5f, dz = 1,
        l = rsqrtf(dx * dx + dy * dy + 1), best = 1e9f;
  dx *= l;
  dy *= l;
  dz *= l;
  for (int j = 0; j < n; j++) {
    float4 c = s[j];
    float b = dx * c.x + dy * c.y + dz * c.z,
          q = b * b - (c.x * c.x + c.y * c.y + c.z * c.z) + c.w * c.w * .05f;
    if (q > 0) {
      float t = b - sqrtf(q);
      if (t > 0 && t < best) best = t;
    }
  }
  o[i] = best;
}

// An accumulator array of unknown length.
extern "C" __global__ void attention(float *o, const float *q, const float *k, const float *v, int n, int d) {
  int i = THREAD;
  float acc[32] = {}, m = -1e30f, s = 0;
  for (int j = 0; j < n; j++) {
    float t = 0;
    for (int e = 0; e < d; e++) t += q[i * d + e] * k[j * d + e];
    float m2 = fmaxf(m, t), c = __expf(m - m2), p = __expf(t - m2);
    s = s * c + p;
    m = m2;
    for (int e = 0; e < d; e++) acc[e] = acc[e] * c + p * v[j * d + e];
  }
  for (int e = 0; e < d; e++) o[i * d + e] = acc[e] / s;
}

struct Particle {
  float x, y, z, vx, vy, vz;
  int id;
  float life;
};

// An array of structs.
extern "C" __global__ void particles(Particle *p, float dt, int steps, int n) {
  int i = THREAD;
  if (i >= n) return;
  Particle q = p[i];
  for (int s = 0; s < steps; s++) {
    q.vy -= 9.8f * dt;
    q.x += q.vx * dt;
    q.y += q.vy * dt;
    q.z += q.vz * dt;
    if (q.y < 0) {
      q.y = -q.y;
      q.vy *= -0.8f;
    }
    q.life -= dt;
  }
  p[i] = q;
}

// A tile with a halo in shared memory.
extern "C" __global__ void blur_tile(float *o, const float *a, int w, int h) {
  __shared__ float t[22][38];
  int bx = blockIdx.x * 32, by = blockIdx.y * 16;
  for (int j = threadIdx.y; j < 22; j += blockDim.y)
    for (int i = threadIdx.x; i < 38; i += blockDim.x) {
      int x = bx + i - 3, y = by + j - 3;
      t[j][i] = x >= 0 && y >= 0 && x < w && y < h ? a[y * w + x] : 0;
    }
  __syncthreads();
  float s = 0;
  for (int j = 0; j < 7; j++)
    for (int i = 0; i < 7; i++) s += t[threadIdx.y + j][threadIdx.x + i] * taps[j * 7 + i];
  o[(by + threadIdx.y) * w + bx + threadIdx.x] = s;
}

// A grid-stride loop with a 64-bit index.
extern "C" __global__ void triad64(double *__restrict__ o, const double *__restrict__ a,
                                   const double *__restrict__ b, size_t n) {
  for (size_t i = THREAD; i < n; i += (size_t)gridDim.x * blockDim.x) o[i] = a[i] + 3 * b[i];
}

// Pairs of halves.
extern "C" __global__ void rmsnorm_half(__half2 *o, const __half2 *a, int c) {
  __shared__ float sh[32];
  a += (size_t)blockIdx.x * c;
  o += (size_t)blockIdx.x * c;
  float s = 0;
  for (int i = threadIdx.x; i < c; i += blockDim.x) {
    float2 v = __half22float2(a[i]);
    s += v.x * v.x + v.y * v.y;
  }
  for (int d = 16; d; d /= 2) s += __shfl_xor_sync(~0u, s, d);
  if (threadIdx.x % 32 == 0) sh[threadIdx.x / 32] = s;
  __syncthreads();
  s = 0;
  for (int i = 0; i < blockDim.x / 32; i++) s += sh[i];
  __half2 r = __float2half2_rn(rsqrtf(s / (2 * c)));
  for (int i = threadIdx.x; i < c; i += blockDim.x) o[i] = __hmul2(a[i], r);
}

// Unpacks signed four-bit weights.
extern "C" __global__ void int4_gemv(float *o, const int *w, const float *x, int n) {
  int row = THREAD / 32, l = threadIdx.x % 32;
  float s = 0;
  for (int i = l; i < n / 8; i += 32) {
    int p = w[row * (n / 8) + i];
    for (int k = 0; k < 8; k++) s += (p << (28 - 4 * k) >> 28) * x[k * (n / 8) + i];
  }
  for (int d = 16; d; d /= 2) s += __shfl_down_sync(~0u, s, d);
  if (!l) o[row] = s;
}

// One level of a breadth-first search.
extern "C" __global__ void bfs(int *next, const int *level, const int *edges, int degree, int depth, int n) {
  int v = THREAD;
  if (v < n && level[v] == depth)
    for (int e = v * degree; e < (v + 1) * degree; e++) {
      int u = edges[e];
      if (level[u] > depth) next[u] = depth + 1;
    }
}

// Linear probing.
extern "C" __global__ void hash_find(int *o, const unsigned *table, const unsigned *keys, unsigned size) {
  unsigned k = keys[THREAD], h = k;
  h ^= h >> 16;
  h *= 0x85ebca6b;
  h ^= h >> 13;
  h %= size;
  int probes = 0;
  while (table[h] % 4 && table[h] != k) {
    h = (h + 1) % size;
    probes++;
  }
  o[THREAD] = probes;
}

// A vote, and one atomic for each warp.
extern "C" __global__ void compact(int *count, int *o, const int *a, int n) {
  int i = THREAD;
  bool keep = i < n && a[i] % 3 == 0;
  unsigned m = __ballot_sync(~0u, keep);
  int l = threadIdx.x & 31, base = 0;
  if (!l) base = atomicAdd(count + blockIdx.x, __popc(m));
  base = __shfl_sync(~0u, base, 0);
  if (keep) o[blockIdx.x * blockDim.x + (base + __popc(m & ((1u << l) - 1))) % blockDim.x] = a[i];
}

__device__ unsigned rotl(unsigned x, int n) { return x << n | x >> (32 - n); }
__device__ void quarter(unsigned &a, unsigned &b, unsigned &c, unsigned &d) {
  a += b;
  d = rotl(d ^ a, 16);
  c += d;
  b = rotl(b ^ c, 12);
  a += b;
  d = rotl(d ^ a, 8);
  c += d;
  b = rotl(b ^ c, 7);
}

// Additions, rotations and exclusive ors.
extern "C" __global__ void arx(unsigned *o, int rounds) {
  unsigned x[16];
  for (int i = 0; i < 16; i++) x[i] = THREAD * 16 + i;
  for (int r = 0; r < rounds; r++) {
    for (int i = 0; i < 4; i++) quarter(x[i], x[4 + i], x[8 + i], x[12 + i]);
    for (int i = 0; i < 4; i++) quarter(x[i], x[4 + (i + 1) % 4], x[8 + (i + 2) % 4], x[12 + (i + 3) % 4]);
  }
  unsigned s = 0;
  for (int i = 0; i < 16; i++) s ^= x[i];
  o[THREAD] = s;
}

// A transform in shared memory.
extern "C" __global__ void fft512(float2 *o, const float2 *a) {
  __shared__ float2 s[512];
  int t = threadIdx.x;
  a += blockIdx.x * 512;
  o += blockIdx.x * 512;
  s[__brev(t) >> 23] = a[t];
  s[__brev(t + 256) >> 23] = a[t + 256];
  __syncthreads();
  for (int h = 1; h < 512; h *= 2) {
    int k = t % h, i = t / h * 2 * h + k;
    float sn, cs;
    sincospif(-(float)k / h, &sn, &cs);
    float2 u = s[i], v = s[i + h], p = {v.x * cs - v.y * sn, v.x * sn + v.y * cs};
    s[i] = {u.x + p.x, u.y + p.y};
    s[i + h] = {u.x - p.x, u.y - p.y};
    __syncthreads();
  }
  o[t] = s[t];
  o[t + 256] = s[t + 256];
}

// Neighbours that wrap around.
extern "C" __global__ void life(unsigned char *o, const unsigned char *a, int w, int h) {
  int x = THREAD, y = blockIdx.y * blockDim.y + threadIdx.y, n = 0;
  for (int j = -1; j <= 1; j++)
    for (int i = -1; i <= 1; i++)
      if (i || j) n += a[(y + j + h) % h * w + (x + i + w) % w];
  o[y * w + x] = n == 3 || (n == 2 && a[y * w + x]);
}

// Insertion into a private array.
extern "C" __global__ void topk(float *o, const float *a, int n, int k) {
  float best[16];
  for (int j = 0; j < k; j++) best[j] = -1;
  for (int i = 0; i < n; i++) {
    float v = a[i * gridDim.x * blockDim.x + THREAD];
    if (v > best[k - 1]) {
      int j = k - 1;
      while (j > 0 && best[j - 1] < v) {
        best[j] = best[j - 1];
        j--;
      }
      best[j] = v;
    }
  }
  o[THREAD] = best[k - 1];
}

// An interpreter: a switch in a loop.
extern "C" __global__ void machine(int *o, const unsigned char *code, int n) {
  int a = THREAD, b = 1;
  for (int i = 0; i < n; i++) switch (code[i]) {
      case 0:
        a += b;
        break;
      case 1:
        b ^= a;
        break;
      case 2:
        a = a * 3 + 1;
        break;
      case 3:
        b = min(a, b);
        break;
      case 4:
        a >>= 1;
        break;
      case 5:
        b -= 7;
        break;
      default:
        a = ~a;
    }
  o[THREAD] = a + b;
}

// Two recurrences through global memory.
extern "C" __global__ void tridiagonal(float *x, float *c, const float *b, const float *d, int m, int n) {
  int s = THREAD;
  c[s] = -1 / (b[s] + 3);
  x[s] = d[s] / (b[s] + 3);
  for (int i = 1; i < n; i++) {
    float q = 1 / (b[i * m + s] + 3 + c[(i - 1) * m + s]);
    c[i * m + s] = -q;
    x[i * m + s] = (d[i * m + s] + x[(i - 1) * m + s]) * q;
  }
  for (int i = n - 2; i >= 0; i--) x[i * m + s] -= c[i * m + s] * x[(i + 1) * m + s];
}

// Three nested loops of unknown length.
extern "C" __global__ void convlayer(float *o, const float *a, const float *f, int c, int w, int k) {
  int x = threadIdx.x, y = blockIdx.x, m = blockIdx.y;
  float s = 0;
  for (int ch = 0; ch < c; ch++)
    for (int j = 0; j < k; j++)
      for (int i = 0; i < k; i++)
        s += a[(ch * (w + k) + y + j) * (w + k) + x + i] * f[((m * c + ch) * k + j) * k + i];
  o[(m * w + y) * w + x] = fmaxf(s, 0);
}

// Vectors of bytes, and a lambda.
extern "C" __global__ void bilinear(uchar4 *o, const uchar4 *a, int w, int h, float scale) {
  int x = THREAD, y = blockIdx.y * blockDim.y + threadIdx.y;
  float fx = x * scale, fy = y * scale;
  int i = fx, j = fy;
  fx -= i;
  fy -= j;
  uchar4 p = a[j * w + i], q = a[j * w + i + 1], r = a[(j + 1) * w + i], s = a[(j + 1) * w + i + 1];
  auto mix = [=](float p, float q, float r, float s) {
    return (unsigned char)((p + (q - p) * fx) * (1 - fy) + (r + (s - r) * fx) * fy);
  };
  o[y * w + x] = make_uchar4(mix(p.x, q.x, r.x, s.x), mix(p.y, q.y, r.y, s.y), mix(p.z, q.z, r.z, s.z), 255);
}

// Trial division with an early exit.
extern "C" __global__ void primes(int *o) {
  int n = 2 * THREAD + 3, p = 1;
  for (int d = 3; d * d <= n; d += 2)
    if (n % d == 0) {
      p = 0;
      break;
    }
  o[THREAD] = p;
}

// The midpoint rule, bound by double-precision sines.
extern "C" __global__ void pendulum(double *o, double h, int n) {
  double x = THREAD * 1e-5, v = 0;
  auto f = [](double x, double v) { return -sin(x) - 0.1 * v; };
  for (int i = 0; i < n; i++) {
    double a = f(x, v), b = f(x + h / 2 * v, v + h / 2 * a);
    x += h * (v + h / 2 * a);
    v += h * b;
  }
  o[THREAD] = x;
}

// Accumulates in global memory.
extern "C" __global__ void gram(float *o, const float *a, int n, int m) {
  int j = THREAD, i = blockIdx.y * blockDim.y + threadIdx.y;
  if (i < n && j < n) {
    o[i * n + j] = 0;
    for (int k = 0; k < m; k++) o[i * n + j] += a[k * n + i] * a[k * n + j];
  }
}

// Gathers rows of float4.
extern "C" __global__ void embedding(float4 *o, const float4 *table, const int *ids, int bag, int d) {
  for (int e = threadIdx.x; e < d; e += blockDim.x) {
    float4 s = {};
    for (int b = 0; b < bag; b++) {
      float4 v = table[(long)ids[blockIdx.x * bag + b] * d + e];
      s.x += v.x;
      s.y += v.y;
      s.z += v.z;
      s.w += v.w;
    }
    o[blockIdx.x * d + e] = s;
  }
}

// A comparison that mostly ends early.
extern "C" __global__ void find_text(int *o, const char *text, const char *word, int m, int n) {
  int hits = 0;
  for (int i = THREAD; i < n - m; i += gridDim.x * blockDim.x) {
    int j = 0;
    while (j < m && text[i + j] == word[j]) j++;
    hits += j == m;
  }
  o[THREAD] = hits;
}

// Dependent loads.
extern "C" __global__ void tree_walk(float *o, const int *feature, const float *limit, const float *x,
                                     int trees, int depth, int n) {
  int i = THREAD;
  float s = 0;
  for (int t = 0; t < trees; t++) {
    int at = 1;
    for (int d = 0; d < depth; d++) at = 2 * at + (x[feature[t * 512 + at] * n + i] > limit[t * 512 + at]);
    s += limit[t * 512 + at];
  }
  o[i] = s;
}

// Small constant tables, in loops of known length.
extern "C" __global__ void lbm(float *o, const float *a, int w, int h) {
  const int cx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, cy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
  int x = THREAD, y = blockIdx.y;
  float f[9], r = 0, u = 0, v = 0;
  for (int q = 0; q < 9; q++) {
    f[q] = a[(q * h + (y - cy[q] + h) % h) * w + (x - cx[q] + w) % w];
    r += f[q];
    u += cx[q] * f[q];
    v += cy[q] * f[q];
  }
  u /= r;
  v /= r;
  for (int q = 0; q < 9; q++) {
    float e = 3 * (cx[q] * u + cy[q] * v), k = q == 0 ? 4.f / 9 : q < 5 ? 1.f / 9 : 1.f / 36;
    o[(q * h + y) * w + x] = f[q] + 1.2f * (k * r * (1 + e + e * e / 2 - 1.5f * (u * u + v * v)) - f[q]);
  }
}
