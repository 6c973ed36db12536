// A browser for $BROWSER that follows redirects, with cookies.
#include <curl/curl.h>

int main(int count, char** arguments) {
  if (count != 2) return 2;
  CURL* const easy = curl_easy_init();
  curl_easy_setopt(easy, CURLOPT_URL, arguments[1]);
  curl_easy_setopt(easy, CURLOPT_PROXY, "");
  curl_easy_setopt(easy, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(easy, CURLOPT_COOKIEFILE, "");
  const CURLcode result = curl_easy_perform(easy);
  curl_easy_cleanup(easy);
  return result;
}
