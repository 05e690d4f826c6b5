id: corp
name: Corp Travel
currency: usd
country: US
seller:
  legal_name: Corp Travel Inc.
  address: { line_one: 200 Sample Street, city: San Francisco, state: CA, postal_code: "94105" }
  email: travel@corp.example
brand:
  color: "#0b5c8a"
feeds:
  public_search: true
  site_url: https://corp.example/book
  image_url: https://corp.example/images/{id}.jpg
links:
  terms_of_use: https://corp.example/terms
  privacy_policy: https://corp.example/privacy
